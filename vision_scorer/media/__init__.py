"""Files and arrays become upright RGB pictures."""
