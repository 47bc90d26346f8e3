"""The watching engine, which joins `tracking/` to `game/`, and its saved log."""
