"""DINOv2-small: its weights, its layers, and the forward pass on an implementation."""
