"""Pictures in memory, whatever decoded them. NumPy and OpenCV only."""
