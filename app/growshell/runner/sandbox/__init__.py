"""The OS sandbox, as the app sees it."""
