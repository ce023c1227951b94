"""What users talk to: the HTTP routes, one package a resource, and the command line."""
