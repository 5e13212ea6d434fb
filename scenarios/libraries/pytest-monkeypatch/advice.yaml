package: pytest
signatures: [state-not-inherited]
match:
  - inherited: 'monkeypatch\.set'
fix: >-
  monkeypatch changes only pytest's own process. Make the same change in the worker, in the pool's
  initializer.
