"""The Data Manager: the git library, its index, search and private state."""
