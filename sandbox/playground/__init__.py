"""Materials, and the brush that pours, builds and erases with them. It needs no window."""
