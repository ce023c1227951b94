"""What a job that has succeeded offers: figures, rankings, replicates, features."""
