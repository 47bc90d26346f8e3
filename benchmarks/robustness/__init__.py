"""What happens under kills and damaged input."""
