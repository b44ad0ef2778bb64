"""From what a user or a model gives to the typed arguments of a function."""
