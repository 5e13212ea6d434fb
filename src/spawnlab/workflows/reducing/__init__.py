"""The steps of `reduce`."""
