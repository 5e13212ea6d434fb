worker-died:
  title: A worker vanished
  role: symptom
  stage: run
  scenario: worker-killed
  likely: [missing-main-guard, main-not-importable, unpickle-failed, shared-memory, fork-unsafe-runtime]
  why: >-
    A worker ended without answering: it crashed in native code, ran out of memory, or failed while it
    started. An executor then breaks, and a Pool waits for the lost task for ever.
  hidden: A fresh child has more ways to fail while starting, and raw addresses from its parent mean nothing in it.
  fix: >-
    Look above for the worker's own error. With none, read its exit code: -9 is usually the out-of-memory
    killer, and -11 a crash that PYTHONFAULTHANDLER=1 will locate.
  fixes:
    - platform: windows
      fix: >-
        Look above for the worker's own error; in a notebook or IDE it goes to the console that started the kernel.
        With none, read its exit code: 3221225477 is a crash that PYTHONFAULTHANDLER=1 will locate.
  match:
    - message: >-
        process (in the process pool was|in the pool was)? terminated abruptly|Worker exited prematurely
        |DataLoader worker \(pid.{0,80}(exited unexpectedly|is killed by signal)|worker process managed by the executor was unexpectedly terminated
        |Process \w*Worker-\d+ pid:\d+ exited with (signal|exitcode [1-9])|process \d+ terminated with (signal|exit code)
        |worker gw\d+ crashed|worker died unexpectedly
        |state=finished raised (TerminatedWorkerError|BrokenProcessPool|ProcessExpired)
    - type: BrokenProcessPool|TerminatedWorkerError|WorkerLostError|ProcessExpired|KilledWorker|ProcessExitedException|WorkerCrashedError
      priority: -5
    # The other end of a connection has gone. A live cell knows which process that was, and how it ended.
    - type: EOFError|ConnectionResetError|ConnectionRefusedError
      needs: [plumbing]
      unless: [probed]
      priority: -5
  examples:
    - "concurrent.futures.process.BrokenProcessPool: A process in the process pool was terminated abruptly while the future was running or pending."
    - "RuntimeError: DataLoader worker (pid(s) 4120) exited unexpectedly"

broken-pipe:
  title: A write met a closed pipe
  role: symptom
  stage: start-up
  scenario: write-after-close
  likely: [missing-main-guard, main-not-importable, child-import-error, shared-memory]
  why: >-
    The process at the other end had gone. Inside Process.start() this means that the child died while its
    parent was still sending it the hand-off.
  hidden: A forked child is sent nothing at its start.
  fix: >-
    Find the other process's error. It is printed first, and in a notebook or IDE it goes to the console that
    started the kernel.
  match:
    - type: BrokenPipeError
      needs: [processes]
      unless: [forkserver, printing]
    - message: Errno 32\]|(WinError|Errno|Error) (109|232)\]
      needs: [processes]
      unless: [forkserver, printing]

forkserver-died:
  title: The parent lost the fork server
  role: symptom
  stage: start-up
  scenario: missing-main-guard
  shows_on: local:3.14
  likely: [missing-main-guard, main-not-importable, child-import-error]
  why: The fork server imports the main module once, before it forks any child. It died, most likely in that import.
  hidden: Linux used fork, with no server, up to Python 3.13.
  fix: Find the server's own error, which is printed first. Check that the main module has a guard.
  match:
    - type: ConnectionResetError|ConnectionRefusedError|EOFError|BrokenPipeError|FileNotFoundError
      needs: [forkserver]
      unless: [start-up]
      priority: 1
    - message: did not receive acknowledgement of fd
      needs: [forkserver]
      priority: 1

truncated-handoff:
  title: A child read an empty or partial hand-off
  role: symptom
  stage: unpickle
  scenario: generator-arg
  shows_on: wine:3.12
  likely: [local-object, lambda, lock, unpicklable-object, payload-too-large]
  why: >-
    Windows starts the child before the parent pickles. When pickling fails, or the parent exits, the child
    finds its pipe empty or gone.
  hidden: Linux and macOS pickle first, so they never start that child.
  fix: Find the parent's error, which is the real one. It is the traceback through Process.start() beside this one.
  match:
    - type: EOFError
      needs: [start-up]
      unless: [importing-main]
      priority: 2
    - message: pickle data was truncated|(WinError|Error) (5|6|87)\]|Errno 9\]
      needs: [start-up]
      unless: [importing-main]
      priority: 2
    - seen: {innermost: ':steal_handle:|:spawn_main:(\w+ = )?(_winapi\.OpenProcess|reduction\.(duplicate|steal_handle))|:load_eof:'}
      needs: [cut, start-up]
      priority: 2
    - message: (WinError|Error) (5|6|87)\]
      seen: {innermost: 'reduction\.py:(duplicate|detach):|DUPLICATE_CLOSE_SOURCE'}
      unless: [pickling, probed]
      priority: 2
    - message: Ran out of input
      needs: [bare, processes]
      priority: 2

cleanup-after-failed-start:
  title: A process that never started was ended or joined
  role: symptom
  stage: pickle
  scenario: ctypes-pointer
  likely: [local-object, lambda, lock, unpicklable-object]
  why: Process.start() raised, and clean-up code then called terminate() or join() on that process.
  hidden: Under fork, start() has nothing to pickle and rarely fails.
  fix: Find the error from start(), just before this one. Keep a process for clean-up only once it has started.
  match:
    - message: NoneType object has no attribute (terminate|kill)
      needs: [plumbing]
      priority: 2
    - message: can only join a started process
      priority: 2
  examples:
    - "AssertionError: can only join a started process"
