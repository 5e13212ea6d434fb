package: dask
signatures: [missing-main-guard]
match:
  - at: '^dask/'
fix: >-
  Put the code that calls compute under `if __name__ == "__main__":`. Dask spawns its workers on Linux too.
