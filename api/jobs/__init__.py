"""Jobs: submit, poll, list, cancel, delete."""
