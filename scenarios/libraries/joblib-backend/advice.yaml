package: joblib
signatures: [lambda, local-object]
match:
  - at: '^joblib/parallel\.py'
fix: >-
  Leave out `backend="multiprocessing"`. joblib's default backend, loky, can send lambdas and local functions.
