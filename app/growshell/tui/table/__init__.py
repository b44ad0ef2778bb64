"""A result in a table that scrolls, with keys to sort, filter, total, chart and save it."""
