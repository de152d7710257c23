"""Callouts, progress bars and embedded reports."""
