"""How results look, for both fronts."""
