"""The reference model, which uses all features, and the short lists that reproduce it."""
