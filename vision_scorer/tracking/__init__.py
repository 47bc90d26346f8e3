"""Frames in, observations out: what moved, what lies where and what was hidden. No rules."""
