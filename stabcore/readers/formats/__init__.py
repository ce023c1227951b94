"""One module a file format. Each gives a grid to be interpreted, or a table outright."""
