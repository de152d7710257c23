"""Grade the open challenge on the instructor's images."""
