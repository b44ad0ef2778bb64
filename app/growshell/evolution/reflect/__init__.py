"""Reading the history of use, and proposing changes."""
