"""The autograder: a worker runs the submission, and this process validates its results."""
