"""Ergodic GMM-HMMs: features, training, combination, inference and model files."""
