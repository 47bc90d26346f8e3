"""Matches kept in SQLite, and their exports."""
