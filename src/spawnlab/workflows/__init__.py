"""One module for each job that a user has, and the steps that they share."""
