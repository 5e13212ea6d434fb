"""Evidence or log text to findings. It reads its own signature files and does no other I/O."""
