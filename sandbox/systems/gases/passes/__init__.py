"""Running a function of one cell over a grid, on either processor."""
