"""The terminal app: a thin front on the core."""
