environments:
  - name: linux-{python}
    runner: docker
    image: python:{python}-slim
    python: [3.9, 3.10]
    network: true
  - name: windows
    runner: local
    os: windows
    python: 3.12
    runs-on: windows-2022
  - name: wine
    runner: wine
    python: "3.12"
