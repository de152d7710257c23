"""Decode image files, arrays and video frames to greyscale arrays."""
