"""Reading and writing users' files, and keeping their names plain text."""
