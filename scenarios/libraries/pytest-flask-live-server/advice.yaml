package: pytest-flask
signatures: [local-object]
match:
  - message: 'LiveServer\.start\..*worker'
fix: >-
  pytest-flask's live_server needs fork. Use its `client` fixture, which starts no process.
