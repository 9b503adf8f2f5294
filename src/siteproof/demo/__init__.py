"""A small bundled site with known faults."""
