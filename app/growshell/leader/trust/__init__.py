"""How far a model is believed: its profile, the check of its picks, and proof by behaviour."""
