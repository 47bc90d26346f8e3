"""Scoring a match as it is played: the session, and what drives one from a camera."""
