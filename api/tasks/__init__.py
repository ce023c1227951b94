"""The tasks of outside selectors: list, fetch, answer."""
