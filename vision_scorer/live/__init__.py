"""A camera feeding a match."""
