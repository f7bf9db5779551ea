"""Gases: boxes of incompressible air, with the smoke, heat and fuel that it carries."""
