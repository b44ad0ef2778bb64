"""Private records, which never enter git."""
