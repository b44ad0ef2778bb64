"""What can be done to a result with no code written: filter, sort, total, chart and save."""
