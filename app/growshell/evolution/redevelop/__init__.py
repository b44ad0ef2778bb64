"""Rewriting a capability or a script. The original is the oracle: a rewrite must do what it does."""
