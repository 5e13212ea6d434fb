"""results.json: read, write, merge, compare and mask."""
