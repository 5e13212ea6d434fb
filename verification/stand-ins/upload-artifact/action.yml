name: Stands in for actions/upload-artifact
description: Keeps each artifact as a folder, and refuses a name that is taken.
inputs:
  name: {description: Its name.}
  path: {description: A file or a folder.}
  overwrite: {description: Whether to replace one of that name., default: "false"}
  if-no-files-found: {description: Ignored.}
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        artifact="$STAND_IN_STORE/${{ inputs.name }}" path="${{ inputs.path }}"
        [ "${{ inputs.overwrite }}" != true ] || rm -rf "$artifact"
        mkdir "$artifact"
        if [ -d "$path" ]; then cp -r "$path/." "$artifact"; else cp "$path" "$artifact"; fi
