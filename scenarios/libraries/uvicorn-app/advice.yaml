package: uvicorn
signatures: [local-object, lambda, lock, unpicklable-object, pickle-identity]
match:
  - type: '^starlette\.applications\.Starlette$'
  - message: 'request_response\..*app'
fix: >-
  Give Uvicorn the application's import string, such as "shop:app", in place of the object.
