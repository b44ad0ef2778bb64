"""The Code Runner: arguments, the sandbox, staged files, data and HTTP."""
