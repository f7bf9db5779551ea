"""Meshes: simple solids, and reading OBJ files."""
