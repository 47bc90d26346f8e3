"""Observations in, shots and rounds out. No pixels."""
