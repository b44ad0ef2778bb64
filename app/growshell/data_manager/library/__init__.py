"""The git repository of capabilities, and the files that it holds."""
