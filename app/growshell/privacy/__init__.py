"""The check on every way out of a home: which outgoing text also stands in the user's private records."""
