"""The algorithms that the course teaches, one module for each step."""
