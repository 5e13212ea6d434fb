package: aiohttp
signatures: [exception-not-picklable]
match:
  - type: '^aiohttp\..*ClientResponseError'
fix: >-
  Catch aiohttp's ClientResponseError in the worker, and return its status or raise an exception of your own.
  Its headers cannot be pickled.
