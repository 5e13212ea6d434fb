"""The project of the user: its files, its requirements, and which code is its own."""
