"""The seeded scene renderer. It needs no PyTorch."""
