# yaml-language-server: $schema=src/spawnlab/schemas/matrix.json
# Each entry gives one environment per Python version.
environments:
  - name: linux-{python}
    runner: docker
    image: python:{python}-slim
    python: &current [3.8, 3.9, 3.10, 3.11, 3.12, 3.13, 3.14, 3.15]

  - name: windows-{python}
    runner: local
    os: windows
    python: *current

  - name: macos-{python}
    runner: local
    os: macos
    python: [3.11, 3.14]

  - name: wine-{python}
    runner: wine
    python: [3.7, 3.12]
