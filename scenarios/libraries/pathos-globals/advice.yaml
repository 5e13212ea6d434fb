package: pathos
signatures: [state-not-inherited]
match:
  - at: '^pathos/'
    message: '^NameError'
fix: >-
  Pass the value as an argument. pathos sends the function's code, but not the globals that it reads.
