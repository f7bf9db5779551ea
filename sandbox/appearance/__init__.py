"""How things look, and the render items that systems hand to the renderer."""
