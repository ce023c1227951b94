"""The optimisers. Each ends on any input, and none asks which kind of outcome it has."""
