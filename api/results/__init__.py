"""What a job that has succeeded offers: figures, rankings, features, tables and the report."""
