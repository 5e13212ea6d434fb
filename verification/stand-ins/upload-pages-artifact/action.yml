name: Stands in for actions/upload-pages-artifact
description: As on GitHub, a later attempt adds a second artifact of the same name.
inputs:
  name: {description: Its name., default: github-pages}
  path: {description: The site.}
runs:
  using: composite
  steps:
    - shell: bash
      run: cp -r "${{ inputs.path }}/." "$(mktemp -d "$STAND_IN_STORE/${{ inputs.name }}.XXXX")"
