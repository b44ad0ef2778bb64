"""Other programs, such as git, which the app runs confined for a capability."""
