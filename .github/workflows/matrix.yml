name: matrix

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:
  workflow_call:
    inputs:
      spawnlab:
        description: The pip requirement that installs spawnlab.
        type: string
        required: true
      scenarios:
        type: string
        default: scenarios
      matrix:
        type: string
        default: matrix.yaml
      shards:
        description: Jobs for each environment.
        type: number
        default: 1
      skip-pages:
        description: Do not deploy the report to GitHub Pages.
        type: boolean
        default: false

permissions: {}

defaults:
  run:
    shell: bash

# The code under test inherits every variable, so each has a name that is spawnlab's own.
env:
  SPAWNLAB_SOURCE: ${{ inputs.spawnlab || '.' }}
  SPAWNLAB_SCENARIOS: ${{ inputs.scenarios || 'scenarios' }}
  SPAWNLAB_MATRIX: ${{ inputs.matrix || 'matrix.yaml' }}

jobs:
  plan:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      jobs: ${{ steps.plan.outputs.jobs }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: pipx install "$SPAWNLAB_SOURCE"
      - id: plan
        run: |
          spawnlab plan --scenarios "$SPAWNLAB_SCENARIOS" --matrix "$SPAWNLAB_MATRIX" --include-libraries \
            --shards "$SPAWNLAB_SHARDS" --github > plan.json
          echo "jobs=$(cat plan.json)" >> "$GITHUB_OUTPUT"
        env:
          SPAWNLAB_SHARDS: ${{ inputs.shards || 1 }}
      - uses: actions/upload-artifact@v7
        with:
          name: plan
          path: plan.json
          overwrite: true

  run:
    name: ${{ matrix.environment }} (${{ matrix.shard }})
    needs: plan
    runs-on: ${{ matrix.runs-on }}
    timeout-minutes: 60
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.jobs) }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: The Python under test
        uses: actions/setup-python@v7
        if: matrix.runner == 'local' && matrix.python
        with:
          python-version: ${{ matrix.python }}
          allow-prereleases: true
      - name: The Python for spawnlab
        uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - name: Allow the namespaces that the overlay sandbox needs
        if: runner.os == 'Linux'
        run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - if: matrix.runner == 'wine'
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends wine wine64
      - name: Put the runner's PostgreSQL on the path, for the scenario that needs it
        if: runner.os == 'Linux'
        run: printf '%s\n' /usr/lib/postgresql/*/bin >> "$GITHUB_PATH"
      - run: python -m pip install "$SPAWNLAB_SOURCE"
      - id: cells
        run: >-
          spawnlab run --scenarios "$SPAWNLAB_SCENARIOS" --matrix "$SPAWNLAB_MATRIX" --include-libraries
          --on "$SPAWNLAB_ENVIRONMENT" --shard "$SPAWNLAB_SHARD"
        env:
          SPAWNLAB_ENVIRONMENT: ${{ matrix.environment }}
          SPAWNLAB_SHARD: ${{ matrix.shard }}
          SPAWNLAB_TORCH_BACKEND: cpu # with CUDA, it and its copies would fill the runner's disk
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: ${{ matrix.artifact }}
          path: reports/latest/results.json
          overwrite: true

  projects:
    name: projects on ${{ matrix.place.environment }} (${{ matrix.shard }})
    if: ${{ !inputs.spawnlab }} # they are spawnlab's own scenarios, and not a caller's
    runs-on: ${{ matrix.place.runs-on }}
    timeout-minutes: 60
    # The expectations are known for Linux. Elsewhere a surprise is a result to publish.
    continue-on-error: ${{ matrix.place.runs-on != 'ubuntu-latest' }}
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
        place:
          - {environment: "local:3.11", python: "3.11", runs-on: ubuntu-latest}
          - {environment: "local:3.14", python: "3.14", runs-on: ubuntu-latest}
          - {environment: windows-3.14, python: "3.14", runs-on: windows-latest}
          - {environment: macos-3.14, python: "3.14", runs-on: macos-latest}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.place.python }}
      - name: Allow the namespaces that the overlay sandbox needs
        if: runner.os == 'Linux'
        run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - run: python -m pip install "$SPAWNLAB_SOURCE"
      - run: spawnlab run --tag projects --on "$SPAWNLAB_ENVIRONMENT" --shard "$SPAWNLAB_SHARD" $SPAWNLAB_DRAFTS
        env:
          SPAWNLAB_ENVIRONMENT: ${{ matrix.place.environment }}
          SPAWNLAB_SHARD: ${{ matrix.shard }}/4
          SPAWNLAB_DRAFTS: ${{ matrix.place.environment == 'local:3.14' && '--draft-issues' || '' }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: results-projects-${{ matrix.place.runs-on }}-${{ matrix.place.python }}-${{ matrix.shard }}
          path: reports/latest/results.json
          overwrite: true

  report:
    needs: [plan, run, projects]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read # to fetch the base branch's last results
    outputs:
      attempt: ${{ steps.attempt.outputs.number }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: pipx install "$SPAWNLAB_SOURCE"
      - uses: actions/download-artifact@v8
        with:
          name: plan
          path: parts
      - uses: actions/download-artifact@v8
        with:
          pattern: results-*
          path: parts
      - name: Fetch the baseline
        if: github.event_name == 'pull_request'
        continue-on-error: true # that run's report may have expired
        run: |
          last=$(gh run list --workflow "$GITHUB_WORKFLOW" --branch "$GITHUB_BASE_REF" --event push --status completed \
            --limit 1 --json databaseId --jq '.[0].databaseId // empty')
          # Given no run, gh would take the newest report of any, such as another pull request's.
          if [ -n "$last" ]; then
            gh run download "$last" --name report --dir baseline
          else
            echo "::notice::$GITHUB_BASE_REF has no finished run yet, so there is no baseline."
          fi
        env:
          GH_TOKEN: ${{ github.token }}
      - run: |
          [ ! -f baseline/results.json ] || set -- --baseline baseline/results.json
          spawnlab report parts --plan parts/plan.json --github --out merged "$@"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: merged
          overwrite: true
      # A re-run keeps the earlier artifacts, and deploy-pages refuses two of one name. It may also be re-run alone.
      - id: attempt
        run: echo "number=$GITHUB_RUN_ATTEMPT" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-pages-artifact@v5
        if: github.event_name != 'pull_request' && !inputs.skip-pages
        with:
          name: github-pages-${{ steps.attempt.outputs.number }}
          path: merged

  deploy:
    needs: report
    if: >-
      !cancelled() && needs.report.result == 'success' && !inputs.skip-pages
      && !startsWith(github.event_name, 'pull_request')
      && (github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch)
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write # to deploy
      id-token: write # for Pages to verify where the deployment comes from
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
        with:
          artifact_name: github-pages-${{ needs.report.outputs.attempt }}
