"""Data sets: upload, generate, list, delete."""
