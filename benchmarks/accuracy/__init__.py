"""How right the scores are."""
