"""Accuracy on rendered scenes, and repeatability on real photos."""
