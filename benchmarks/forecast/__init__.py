"""How well the forecast of replication does, on populations large enough to know the answer."""
