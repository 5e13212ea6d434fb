package: tqdm
signatures: [local-object, lambda, lock, unpicklable-object, pickle-identity]
match:
  - type: '^tqdm\.'
fix: >-
  Keep the bar in the parent, and advance it as results come: `tqdm(pool.imap(work, items),
  total=len(items))`.
