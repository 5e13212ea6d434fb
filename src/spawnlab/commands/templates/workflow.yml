name: spawnlab

on:
  push:
    branches: [main, master]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

# The code under test inherits every variable, so each has a name that is spawnlab's own.
env:
  # Where pip gets spawnlab: an address, never the bare name, which is not spawnlab's on any index.
  SPAWNLAB_SOURCE: __SPAWNLAB__

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      jobs: ${{ steps.plan.outputs.jobs }}
    steps:
      - name: Stop unless spawnlab's address is given
        if: env.SPAWNLAB_SOURCE == ''
        run: |
          echo "::error::Set SPAWNLAB_SOURCE in .github/workflows/spawnlab.yml, as in: git+https://github.com/OWNER/spawnlab@COMMIT"
          exit 1
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: pipx install "$SPAWNLAB_SOURCE"
      - id: plan
        run: |
          jobs=$(spawnlab plan --github)
          echo "jobs=$jobs" >> "$GITHUB_OUTPUT"

  run:
    name: ${{ matrix.environment }}
    needs: plan
    runs-on: ${{ matrix.runs-on }}
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.jobs) }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        if: matrix.runner == 'local' && matrix.python
        with:
          python-version: ${{ matrix.python }}
          allow-prereleases: true
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - name: Allow the namespaces that the overlay sandbox needs
        if: runner.os == 'Linux'
        run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - if: matrix.runner == 'wine'
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends wine wine64
      - run: python -m pip install "$SPAWNLAB_SOURCE"
      - run: spawnlab run --on "$SPAWNLAB_ENVIRONMENT" --jobs 1
        env:
          SPAWNLAB_ENVIRONMENT: ${{ matrix.environment }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: ${{ matrix.artifact }}
          path: reports/latest/results.json
          overwrite: true

  report:
    needs: [plan, run]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-latest
    steps:
      - run: pipx install "$SPAWNLAB_SOURCE"
      - uses: actions/download-artifact@v8
        with:
          pattern: results-*
          path: parts
      - run: |
          mkdir -p parts
          echo "$SPAWNLAB_PLAN" > plan.json
          spawnlab report parts --plan plan.json --github --out report
        env:
          SPAWNLAB_PLAN: ${{ needs.plan.outputs.jobs }}
      - uses: actions/upload-artifact@v7
        with:
          name: report
          path: report
          overwrite: true
