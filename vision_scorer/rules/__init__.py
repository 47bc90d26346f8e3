"""Millimetres in, points out. No pixels and no I/O."""
