name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: pipx run nox -s lint
      - name: Allow the namespaces that the overlay sandbox needs
        run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - run: pipx run nox -s lowest

  tests:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest]
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends wine wine64
          docker pull python:3.11-slim
      - name: Allow the namespaces that the overlay sandbox needs
        if: runner.os == 'Linux'
        run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - run: python -m pip install nox
      - run: nox -s tests integration slow
        env:
          SPAWNLAB_TEST_IMAGE: python:3.11-slim
