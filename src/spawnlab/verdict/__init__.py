"""Decides each start method's outcome from a ledger of runs. It starts no process. Begin with `decide`."""
