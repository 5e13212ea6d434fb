"""Runs jobs in environments. It knows no scenario, and judges nothing."""
