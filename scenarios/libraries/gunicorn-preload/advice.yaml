package: gunicorn
signatures: [thread-lost-in-fork]
match:
  - at: '^gunicorn/'
fix: >-
  Run Gunicorn without `--preload`, so that each worker imports the application and starts its own thread.
