"""Fixtures and helpers that tests share. tests/conftest.py registers the fixtures."""
