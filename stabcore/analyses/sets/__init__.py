"""Which sets of features stand out, and how well they come back."""
