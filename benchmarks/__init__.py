"""Measurements of accuracy, speed and robustness. Run each module with `python -m`."""
