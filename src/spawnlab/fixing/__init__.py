"""The parts of `fix`: the rewrites, the search among them, and the standard that a patch must meet."""
