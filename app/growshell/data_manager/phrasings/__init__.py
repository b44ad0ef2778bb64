"""Requests that were served, and replaying them with other values."""
