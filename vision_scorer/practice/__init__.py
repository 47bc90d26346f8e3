"""Practice at an open 20: counting a lone player's shots, storing them, and their trend."""
