"""Finding capabilities by words and by meaning."""
