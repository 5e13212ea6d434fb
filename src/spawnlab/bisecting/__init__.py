"""The parts of `bisect`: what can be tried, what a try says, and what to try next."""
