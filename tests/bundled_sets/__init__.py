"""Makes the scenery in `assets/sets`: `python -m tests.bundled_sets [NAME...]`.

Units are metres. The action is at the origin, on a floor at a height of 0, and is seen from +Z.
"""
