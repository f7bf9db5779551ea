"""The window, its input, and the frame loop. Only this layer uses pygame."""
