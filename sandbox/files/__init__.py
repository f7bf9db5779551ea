"""Reading and writing users' files, and escaping their names."""
