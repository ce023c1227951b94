"""What the report and the terminal say: sentences, tables and the form of numbers."""
