"""Makes a failing program smaller. Whether a variant still fails is the caller's to say."""
