"""Train/test splits, cross-validation folds, accuracy and confidence intervals."""
