"""The Code Generator: candidates, tests and repair for a spec."""
