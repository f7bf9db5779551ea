"""Fields between particles, for emitted ones and body nodes alike: inverse squares and flocks."""
