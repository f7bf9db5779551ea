"""Drawing a world with OpenGL 3.3. Nothing here changes the world."""
