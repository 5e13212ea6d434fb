package: flask
signatures: [local-object, lambda, lock, unpicklable-object, pickle-identity]
match:
  - type: '^flask\.app\.Flask$'
  - message: 'Flask\.__init__\.'
fix: >-
  Do not send the Flask application, or a method of it such as app.run. Make the target a module-level
  function that imports or creates the application, and runs it.
