"""Both source papers, rerun through the service."""
