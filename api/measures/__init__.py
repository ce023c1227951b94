"""The stability of selections that were made elsewhere."""
