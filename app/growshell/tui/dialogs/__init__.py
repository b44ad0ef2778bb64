"""What opens over the workspace: questions, forms, the inbox and the palette."""
