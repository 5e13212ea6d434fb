package: boto3
signatures: [local-object, lambda, lock, unpicklable-object, pickle-identity]
match:
  - type: '^botocore\.client\.'
  - message: 'botocore\.client\.\w+'
fix: >-
  Make a boto3 session and client in each worker, and send only names, such as the bucket and the key.
