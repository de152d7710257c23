"""The pipeline: its parameters, training, evaluation, trained models and prediction."""
