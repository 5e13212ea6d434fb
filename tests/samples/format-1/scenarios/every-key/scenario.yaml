title: Every key of format 1
summary: It must open in every later release.
references: [https://example.org/1]
tags: [sample]
python: ">=3.6"
os: linux
requires: [six]
no_deps: true
root: .
timeout: 5
variants:
  broken:
    program: job.py
    requires: [idna==3.7]
    expect:
      - when: {start_method: [fork], os: linux, runner: local, python: ">=3.14"}
        outcome: pass
      - outcome: [fail, hang]
        cause: local-object
        symptoms: [worker-died]
  inline:
    source: |
      print("done")
    no_deps: false
  command:
    command: [pytest, -n, 2]
