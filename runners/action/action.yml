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
        SPAWNLAB_PYTHON: ${{ steps.python.outputs.python-path }}
        SPAWNLAB_COMMAND: ${{ inputs.command }}
        SPAWNLAB_OPTIONS: ${{ inputs.options }}
        SPAWNLAB_OUT: ${{ inputs.out }}
      run: |
        # The command gets the job's variables as they were: none of these, and none changed.
        export -n SPAWNLAB_PYTHON SPAWNLAB_COMMAND SPAWNLAB_OPTIONS SPAWNLAB_OUT
        "$SPAWNLAB_PYTHON" -m venv "$RUNNER_TEMP/spawnlab"
        spawnlab_scripts="$RUNNER_TEMP/spawnlab/bin"
        [ -d "$spawnlab_scripts" ] || spawnlab_scripts="$RUNNER_TEMP/spawnlab/Scripts"
        "$spawnlab_scripts/python" -m pip install --quiet "$GITHUB_ACTION_PATH/../.."
        # Both inputs are shell words, written by the workflow's author. A YAML block ends in a newline.
        eval "spawnlab_options=($SPAWNLAB_OPTIONS
        )"
        eval "set -- $SPAWNLAB_COMMAND"
        spawnlab_status=0
        "$spawnlab_scripts/spawnlab" check --out "$SPAWNLAB_OUT" "${spawnlab_options[@]}" -- "$@" || spawnlab_status=$?
        # After bad usage, a results file there is not this run's.
        if [ "$spawnlab_status" != 2 ] && [ -f "$SPAWNLAB_OUT/results.json" ]; then
          "$spawnlab_scripts/spawnlab" report "$SPAWNLAB_OUT/results.json" --github --out "$SPAWNLAB_OUT"
        fi
        exit "$spawnlab_status"
