"""The right side of the app: requests, builds and answers."""
