name: Stands in for actions/deploy-pages
description: As on GitHub, it needs exactly one artifact of its name.
inputs:
  artifact_name: {description: Its name., default: github-pages}
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        set -- "$STAND_IN_STORE/${{ inputs.artifact_name }}".*
        [ $# = 1 ] || { echo "Multiple artifacts of that name"; exit 1; }
        cp -r "$1" "$STAND_IN_STORE/deployed-$GITHUB_RUN_ATTEMPT"
