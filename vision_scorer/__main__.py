"""`python -m vision_scorer` is the `crokinole` command."""

from vision_scorer.cli import main

main()
