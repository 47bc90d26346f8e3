"""Frames in, rounds out: one engine for a webcam and for footage."""
