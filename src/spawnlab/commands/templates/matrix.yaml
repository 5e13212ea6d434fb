# Where spawnlab runs the scenarios. Each entry gives one environment per Python version.
environments:
  - name: linux-{python}
    runner: local
    os: linux
    python: [3.12, 3.14]

  - name: windows-{python}
    runner: local
    os: windows
    python: [3.14]

  - name: macos-{python}
    runner: local
    os: macos
    python: [3.14]
