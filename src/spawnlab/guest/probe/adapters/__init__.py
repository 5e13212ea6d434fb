"""Hooks into the libraries that start processes and run tests. They observe, and change nothing."""
