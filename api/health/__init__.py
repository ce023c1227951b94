"""Probes for load balancers and process managers."""
