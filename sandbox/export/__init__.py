"""Getting pictures out."""
