"""A bounded description of an input: what a careful programmer would look at before writing code for it."""
