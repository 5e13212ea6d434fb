package: apscheduler
signatures: [local-object, lambda, lock, unpicklable-object, pickle-identity]
match:
  - type: '^apscheduler\.schedulers\.'
  - message: 'Schedulers cannot be serialized'
fix: >-
  Make the scheduler in the process that runs it. Keep it out of a worker's arguments, and out of any object
  whose method is the target.
