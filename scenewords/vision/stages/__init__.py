"""The stages of a pipeline: descriptor, vocabulary, encoding, scaling and classifier.

A stage contains no algorithm that the course teaches. It calls an implementation and validates
the result. To add one, start with the docstring of `base.Stage`.
"""
