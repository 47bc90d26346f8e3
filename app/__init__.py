"""Builds the phone app: a static site that runs the scorer's own Python in the browser."""
