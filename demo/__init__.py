"""Scripts that show growshell at work on a real model."""
