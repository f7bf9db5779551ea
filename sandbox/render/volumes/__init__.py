"""Drawing `Volume` items: smoke and flames, by marching rays."""
