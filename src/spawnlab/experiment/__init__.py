"""Runs the user's program until the ledger has what `decide` asks for, or the budget is spent."""
