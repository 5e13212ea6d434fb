title: "NetworkX: a subgraph view handed to a process"
summary: The subgraph of a directed graph is a view, which filters edges with a local function. A copy is a plain graph.
library: networkx
references:
  - https://github.com/networkx/networkx/issues/4377
  - https://github.com/networkx/networkx/issues/3128
tags: [libraries]
python: ">=3.11"
requires: [networkx==3.6.1]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: local-object
  fixed:
    program: fixed.py
