"""The document: a validated, immutable scene, and how it is loaded, saved and changed."""
