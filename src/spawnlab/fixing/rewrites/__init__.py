"""Rewrites of source code. They are pure: text in, text out."""
