"""Measurements of the product, one command each."""
