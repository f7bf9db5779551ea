"""Forms that are not linear: films, nodes that slide, and goals for edges and panels.

A `Design` says what is wanted, and a `Problem` is that as arrays. `newton.py` takes one round at a
time, so the command runs it to the end and a live body shows each round.
"""
