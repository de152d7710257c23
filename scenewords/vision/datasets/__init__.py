"""Data sets: directories of classes, named public sets and synthetic sets."""
