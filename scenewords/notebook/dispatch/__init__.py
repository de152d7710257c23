"""Route a call to student code, the reference or a precomputed result."""
