package: lxml
signatures: [local-object, lambda, lock, unpicklable-object, pickle-identity]
match:
  - type: '^lxml\.etree\._Element'
  - message: 'pickle lxml\.etree\._Element'
fix: >-
  Send `etree.tostring(element)`, and parse it again in the worker.
