"""Walkers that make for goals, and avoid walls and each other."""
