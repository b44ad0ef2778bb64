"""How far a model is trusted and how much it is shown, and the questions that find that out."""
