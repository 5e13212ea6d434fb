name: Stands in for actions/cache
description: Notes what would be kept. The jobs share this machine's folders anyway.
inputs:
  path: {description: The folders.}
  key: {description: The entry's name.}
  restore-keys: {description: Ignored.}
runs:
  using: composite
  steps:
    - shell: bash
      run: echo "${{ inputs.key }}" >> "$STAND_IN_STORE/cache.log"
