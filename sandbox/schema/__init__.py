"""How a scene's objects are declared, addressed and validated."""
