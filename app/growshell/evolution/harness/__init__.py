"""growshell's own way of working: its overrides, and the search for better ones."""
