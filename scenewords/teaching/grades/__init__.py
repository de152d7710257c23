"""Turn the submissions of a class into grades, feedback pages and reports."""
