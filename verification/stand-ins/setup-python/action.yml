name: Stands in for actions/setup-python
description: Makes a new environment of the one Python that is here, whichever version is asked for.
inputs:
  python-version: {description: Ignored.}
  allow-prereleases: {description: Ignored.}
  update-environment: {description: Whether it goes on PATH., default: "true"}
outputs:
  python-path: {description: The interpreter., value: "${{ steps.made.outputs.python }}"}
runs:
  using: composite
  steps:
    - id: made
      shell: bash
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/python-XXXX")
        "$STAND_IN_PYTHON" -m venv "$folder"
        echo "python=$folder/bin/python" >> "$GITHUB_OUTPUT"
        [ "${{ inputs.update-environment }}" = false ] || echo "$folder/bin" >> "$GITHUB_PATH"
