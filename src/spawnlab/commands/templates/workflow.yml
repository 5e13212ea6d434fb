name: spawnlab

on:
  push:
    branches: [main, master]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

# The code under test inherits every variable, so each has a name that is spawnlab's own.
env:
  # Where pip gets spawnlab: an address, never the bare name, which is not spawnlab's on any index.
  SPAWNLAB_SOURCE: __SPAWNLAB__

jobs:
  check:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    defaults:
      run:
        shell: bash
    steps:
      - name: Stop unless spawnlab's address is given
        if: env.SPAWNLAB_SOURCE == ''
        run: |
          echo "::error::Set SPAWNLAB_SOURCE in .github/workflows/spawnlab.yml, as in: git+https://github.com/OWNER/spawnlab@COMMIT"
          exit 1
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # for a pull request's base, and for a version that is made from tags
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - name: Keep downloaded and built packages
        uses: actions/cache@v5
        with:
          path: |
            ~/.cache/uv
            ~/AppData/Local/uv/cache
          key: spawnlab-${{ matrix.os }}-${{ hashFiles('pyproject.toml', 'setup.*', 'tox.ini', '*.lock', '**/*requirements*.txt') }}
          restore-keys: spawnlab-${{ matrix.os }}-
      - name: Allow the namespaces that the overlay sandbox needs
        if: runner.os == 'Linux'
        run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - run: python -m pip install "$SPAWNLAB_SOURCE"
      - name: Check every start method
        run: |
          check() {
            # Options, or `-- COMMAND`, go at the end of the next line.
            spawnlab check --out "$RUNNER_TEMP/$1"
          }

          status=0
          check spawnlab || status=$?
          results="$RUNNER_TEMP/spawnlab/results.json" base="$RUNNER_TEMP/base/results.json"
          [ -f "$results" ] || exit "$status"
          if [ "$status" = 1 ] && [ "$GITHUB_EVENT_NAME" = pull_request ]; then
            echo "::group::The base branch, to tell what is new"
            git checkout --quiet HEAD^
            check base || true
            git checkout --quiet -
            echo "::endgroup::"
          fi
          if [ -f "$base" ]; then
            spawnlab report "$results" --github --out "$RUNNER_TEMP/spawnlab" --baseline "$base"
          else
            spawnlab report "$results" --github --out "$RUNNER_TEMP/spawnlab"
            # With 4, nothing failed and nothing is vouched for: that is a warning. Delete this line to fail on it.
            [ "$status" != 4 ] || status=0
            exit "$status"
          fi
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: spawnlab-${{ matrix.os }}
          path: ${{ runner.temp }}/spawnlab
          if-no-files-found: ignore
          overwrite: true
