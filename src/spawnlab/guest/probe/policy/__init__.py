"""The only code of the probe that changes what the program does."""
