"""Synthetic data and training: `render` draws scenes, `simulate` plays games, `train` fits the networks."""
