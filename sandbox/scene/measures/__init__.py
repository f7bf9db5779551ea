"""Measures and their plots: the declarations, their checks, and how they follow edits."""
