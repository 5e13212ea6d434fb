"""See how Python code behaves under every multiprocessing start method, and why it fails."""

__version__ = "0.1.0"
