"""What the Leader can do. Each file holds one action: the JSON that asks for it, and how it is carried out."""
