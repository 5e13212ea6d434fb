package: networkx
signatures: [local-object]
match:
  - message: 'subgraph_view\..*reverse_edge'
fix: >-
  Send `view.copy()`. NetworkX's subgraph is a view that holds a local function; its copy is a plain graph.
