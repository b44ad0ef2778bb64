"""Proposals, and the one gate that admits them to the library."""
