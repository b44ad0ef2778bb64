"""The screens of the user's apps, and the home screen."""
