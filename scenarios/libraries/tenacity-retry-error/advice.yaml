package: tenacity
signatures: [exception-not-picklable]
match:
  - type: '^tenacity\.RetryError$'
fix: >-
  Give Tenacity's retry `reraise=True`, so that the original exception comes back in place of a RetryError.
