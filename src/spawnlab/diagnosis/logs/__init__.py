"""From a pasted log to findings."""
