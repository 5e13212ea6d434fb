"""Looks into the objects and the threads of the program."""
