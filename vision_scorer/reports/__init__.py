"""Reports of a wrong score: one file that a player may share, and that the scorer can score again."""
