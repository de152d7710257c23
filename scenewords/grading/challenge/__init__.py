"""The open challenge: train and test an entry in a worker, within a budget."""
