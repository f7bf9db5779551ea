"""Measures at run time: reading a world after each step, and keeping the samples."""
