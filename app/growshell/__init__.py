"""A terminal app that grows the features its user asks for."""
