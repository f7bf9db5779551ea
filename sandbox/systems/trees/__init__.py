"""Trees that grow from branching particles, and sway."""
