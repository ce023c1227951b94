"""The selectors, measures and presets on offer."""
