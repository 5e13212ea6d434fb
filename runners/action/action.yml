name: spawnlab check
description: Run a command under every start method that this runner has, and summarise what breaks.

inputs:
  command:
    description: The command, as it would be typed in bash.
    default: python -m pytest
  options:
    description: Further options for `spawnlab check`, such as `--allow known.txt`.
    default: ""
  out:
    description: The folder for the report.
    default: reports/latest

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.13"
        update-environment: false
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        COMMAND: ${{ inputs.command }}
        OPTIONS: ${{ inputs.options }}
        OUT: ${{ inputs.out }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/spawnlab"
        scripts="$RUNNER_TEMP/spawnlab/bin"
        [ -d "$scripts" ] || scripts="$RUNNER_TEMP/spawnlab/Scripts"
        "$scripts/python" -m pip install --quiet "$GITHUB_ACTION_PATH/../.."
        # Both inputs are shell words, written by the workflow's author.
        eval "set -- $OPTIONS -- $COMMAND"
        status=0
        "$scripts/spawnlab" check --out "$OUT" "$@" || status=$?
        [ ! -f "$OUT/results.json" ] || "$scripts/spawnlab" report "$OUT/results.json" --github --out "$OUT"
        exit "$status"
