"""How a body's nodes meet colliders, each other, and emitted particles."""
