package: psycopg2-binary
signatures: [shared-after-fork]
match:
  - inherited: 'psycopg2\.extensions\.connection'
fix: >-
  Connect in each child, after the fork. Do not close the parent's connection there: that ends its session for
  the parent too.
