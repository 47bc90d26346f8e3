"""Accuracy on rendered scenes, and speed and memory as ratios within one run."""
