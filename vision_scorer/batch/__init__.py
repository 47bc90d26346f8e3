"""A folder of footage and photos feeding results."""
