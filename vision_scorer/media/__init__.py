"""Decode photo files, video files and cameras into upright RGB pictures, with their true times."""
