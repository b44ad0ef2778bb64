"""Finding the lines of a table that are no rows, or not as they seem."""
