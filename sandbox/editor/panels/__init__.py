"""The overlay's windows, a file for each."""
