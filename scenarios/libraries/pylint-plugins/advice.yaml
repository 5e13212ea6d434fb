package: pylint
signatures: [state-not-inherited]
match:
  - at: '^pylint/lint/parallel\.py'
    inherited: '^the module'
  - inherited: '^astroid\.astroid_manager\.MANAGER'  # where a control has proved it
broken_in: "2.17.7"
mended_in: "3.0.0"
