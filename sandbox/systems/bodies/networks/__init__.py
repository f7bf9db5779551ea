"""A `network` at work: its step, the forces in it, and its flat panels."""
