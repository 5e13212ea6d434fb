"""Scenario and matrix files to the model, with mistakes reported by file and line."""
