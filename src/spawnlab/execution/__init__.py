"""Runs a plan: a pool of threads over the cells, progress events, and whatever is finished on an interrupt."""
