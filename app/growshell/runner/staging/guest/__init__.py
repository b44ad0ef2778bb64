"""The parts of staging that run inside the sandbox. They import only the standard library."""
