package: requests
signatures: [shared-after-fork]
match:
  - inherited: 'requests\.sessions\.Session'
fix: >-
  Make a requests.Session in each worker. A forked one holds its parent's open connections.
