"""The trainer of the shipped networks."""
