"""Matches stored in SQLite, and their exports."""
