package: django
signatures: [state-not-inherited]
match:
  - at: 'django/test/runner\.py'
    inherited: 'apps\.apps_ready'
broken_in: "5.2.20"
mended_in: "6.0"
