name: newest releases

on:
  schedule:
    - cron: "43 4 * * 3"
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  run:
    name: ${{ matrix.part.tag }} on ${{ matrix.place.environment }} (${{ matrix.part.shard }})
    runs-on: ${{ matrix.place.runs-on }}
    timeout-minutes: 90
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        # One for each default: fork, forkserver, and spawn on both systems. The names are matrix.yaml's.
        place:
          - {environment: linux-3.13, runs-on: ubuntu-latest}
          - {environment: linux-3.14, runs-on: ubuntu-latest}
          - {environment: windows-3.14, runs-on: windows-latest}
          - {environment: macos-3.14, runs-on: macos-latest}
        part:
          - {tag: libraries, shard: 1, of: 1}
          - {tag: projects, shard: 1, of: 3}
          - {tag: projects, shard: 2, of: 3}
          - {tag: projects, shard: 3, of: 3}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.14"
      - name: Allow the namespaces that the overlay sandbox needs
        if: runner.os == 'Linux'
        run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - run: python -m pip install .
      - run: spawnlab run --tag "$SPAWNLAB_TAG" --newest --on "$SPAWNLAB_ENVIRONMENT" --shard "$SPAWNLAB_SHARD"
        env:
          SPAWNLAB_TAG: ${{ matrix.part.tag }}
          SPAWNLAB_ENVIRONMENT: ${{ matrix.place.environment }}
          SPAWNLAB_SHARD: ${{ matrix.part.shard }}/${{ matrix.part.of }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.place.environment }}-${{ matrix.part.tag }}-${{ matrix.part.shard }}
          path: reports/latest/results.json
          overwrite: true

  report:
    needs: run
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read # to fetch the last run's results
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: pipx install .
      - uses: actions/download-artifact@v8
        with:
          pattern: results-*
          path: parts
      - name: Fetch the last run's results
        continue-on-error: true # they may have expired
        run: |
          last=$(gh run list --workflow "$GITHUB_WORKFLOW" --branch "$GITHUB_REF_NAME" --status completed \
            --limit 1 --json databaseId --jq '.[0].databaseId // empty')
          if [ -n "$last" ]; then
            gh run download "$last" --name newest --dir baseline
          else
            echo "::notice::This is the first run, so only the surprises show what differs from the pinned releases."
          fi
        env:
          GH_TOKEN: ${{ github.token }}
      - run: |
          [ ! -f baseline/results.json ] || set -- --baseline baseline/results.json
          spawnlab report parts --github --out merged "$@"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: newest
          path: merged
          overwrite: true
