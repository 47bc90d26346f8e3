"""Real servers and clusters on loopback, for benchmarks and tests."""
