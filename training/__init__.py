"""The seeded scene renderer, which needs no PyTorch, and the trainer of the shipped networks."""
