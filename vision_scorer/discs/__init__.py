"""Find, measure and sort the discs of one picture, given its measured board and the networks.

`measurement.measure_discs` takes the measurements, and `position.judge_position` decides what they show.
Lengths are board millimetres with the outer ring's radius taken as 304.8, and names ending in `_radii` are
multiples of a disc's radius. Each stage's tunable numbers are the constants at the top of its file.
"""
