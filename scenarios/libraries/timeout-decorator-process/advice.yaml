package: timeout-decorator
signatures: [pickle-identity]
match:
  - at: '^timeout_decorator/'
fix: >-
  Leave the function undecorated, and give the wrapper another name: `work_in_time = timeout(5,
  use_signals=False)(work)`.
