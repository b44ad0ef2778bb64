"""From the cells of a column to values of one type."""
