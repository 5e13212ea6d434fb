package: pandas
signatures: [pickle-identity]
match:
  - message: 'pandas\.core\.frame\.Pandas'
fix: >-
  Call `itertuples(name=None)`, which gives plain tuples.
