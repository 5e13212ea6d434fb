package: jinja2
signatures: [local-object, lambda, lock, unpicklable-object, pickle-identity]
match:
  - type: '^jinja2\.environment\.Template$'
fix: >-
  Send the template's source or name, and compile or load it in the worker.
