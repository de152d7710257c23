"""The scoring function of the floating search, which evaluates subsets of words in batches."""
