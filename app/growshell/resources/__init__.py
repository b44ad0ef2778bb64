"""The parts of its own way of working that a library may override: prompts, roles, settings and the workflow."""
