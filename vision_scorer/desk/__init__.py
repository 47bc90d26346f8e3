"""The review desk: a batch's results as questions, whose answers are saved as its corrections."""
