"""What persists: nodes joined by springs."""
