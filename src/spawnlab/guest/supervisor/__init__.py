"""The supervisor: it runs cells, one at a time, inside an environment. Standard library only, Python 3.6+."""
