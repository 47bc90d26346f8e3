"""Simulated games, rendered as video with their true scores."""
