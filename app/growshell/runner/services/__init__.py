"""What the app does on behalf of sandboxed code."""
