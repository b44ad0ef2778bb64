"""Taking capabilities from other libraries: descent, inheritance and learning."""
