package: sympy
signatures: [local-object, lambda, lock, unpicklable-object, pickle-identity]
match:
  - message: '_lambdifygenerated'
fix: >-
  Send the SymPy expression, and call lambdify in the worker.
