name: Stands in for actions/download-artifact
description: One artifact goes into the path itself, and several into a folder each.
inputs:
  name: {description: One artifact.}
  pattern: {description: Or a pattern of names.}
  path: {description: Where to.}
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        set -- "$STAND_IN_STORE"/${{ inputs.name || inputs.pattern }}
        mkdir -p "${{ inputs.path }}"
        if [ $# = 1 ]; then cp -r "$1/." "${{ inputs.path }}"; else cp -r "$@" "${{ inputs.path }}"; fi
