"""One module for each job that a user has. Each is a short list of named steps."""
