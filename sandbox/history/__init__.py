"""Going back: undo keeps scenes, and rewind keeps snapshots."""
