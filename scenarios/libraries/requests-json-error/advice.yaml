package: requests
signatures: [exception-not-picklable, unpickle-failed]
match:
  - at: 'requests/exceptions\.py'
    message: 'missing 2 required positional arguments: doc and pos'
broken_in: "2.31.0"
mended_in: "2.32.2"
