"""Words, images and models as tables of places, in which each particle's id has one of its own."""
