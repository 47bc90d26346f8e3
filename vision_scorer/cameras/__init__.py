"""A server's cameras, each in a process of its own, and the matches and tables that they watch."""
