"""Errors, storage, hashing, text, spreadsheets and parallelism, which all layers share."""
