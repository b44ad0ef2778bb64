"""Static checks, cross-validation and confidence. Nothing here runs code: an executor is handed in."""
