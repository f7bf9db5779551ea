"""Kernels, the buffers that they work on, and the scheduler that runs them."""
