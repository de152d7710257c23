"""Read a directory or a bulk download into each student's code and written answers."""
