"""The computer that the scorer runs on: its files, data folder, threads and terminal."""
