rules:
  unpinned-uses:
    config:
      policies:
        # Only GitHub's own actions are used, by their major version.
        "actions/*": ref-pin
        "*": hash-pin
