"""Compute local descriptors and edge maps of greyscale arrays."""
