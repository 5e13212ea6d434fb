deadlock:
  title: Every process waits for another
  stage: run
  scenario: join-before-drain
  why: >-
    No thread can go on, and no error explains it. The usual reasons are joining a process before reading
    what it put on a queue, a pipe end that was left open, and a lock that another thread held during a fork.
  hidden: A lock held during a fork hangs only under fork. The others depend on how much data there is, or on timing.
  fix: >-
    See where each process waits. Read queues before joining, close the pipe ends that a process does not
    use, and start processes before threads or use spawn.

timed-out:
  title: The deadline passed
  stage: run
  scenario: polling-for-a-file
  why: The program was still running at its deadline, with no error and no proof of a deadlock.
  hidden: Fresh children start more slowly than forked ones, and a loop that polls may wait for state they never get.
  fix: See where each process was. If the program is only slow, raise the timeout.

ordinary-error:
  title: An error of the program's own
  stage: run
  scenario: child-raises
  why: The program failed for a reason of its own.
  hidden: It does not depend on the start method. In a child it is easy to miss, since the parent can still exit 0.
  fix: Mend the error itself, and have the parent check each child's exitcode or fetch each task's result.
