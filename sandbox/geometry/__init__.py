"""Meshes: simple solids, and reading surfaces and drawings."""
