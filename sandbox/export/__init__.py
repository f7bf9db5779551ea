"""Getting pictures, video and data out."""
