"""A course as data: its lessons, exercises, case packs and points."""
