"""The steps between a picture and its score that photos and footage share, and the saved table."""
