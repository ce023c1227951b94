"""Stabcore beside its peers and its own targets."""
