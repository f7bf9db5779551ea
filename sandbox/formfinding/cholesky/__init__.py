"""Sparse Cholesky factors for large nets: nested dissection, and then a dense front for each cut.

SciPy has only an LU, which does twice the work, and does it a few columns at a time.
"""
