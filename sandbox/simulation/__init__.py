"""The System interface, and what systems share: colliders, fields, events and particle groups."""
