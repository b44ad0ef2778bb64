"""The left side of the app: the tree, and the pages about a capability."""
