shared-memory:
  title: Shared memory, semaphores or the paging file are missing or full
  stage: run
  scenario: shared-memory-released-early
  why: >-
    Locks, queues and shared arrays live in named system objects. They fail where /dev/shm is small or absent
    (containers, AWS Lambda), where the paging file is full, or when one is removed before a child has opened it.
  hidden: >-
    A forked child inherits them open and shares its parent's pages. A fresh one opens each by name, later,
    and loads every library again.
  fix: >-
    Keep each lock, queue and block alive until the children have finished. Give the container more room
    (--shm-size), enlarge the paging file, or use fewer workers.
  fixes:
    - platform: Android
      fix: Android has no named semaphores, so Pool, Queue and Lock cannot work. Use threads, or Process with Pipe.
    - platform: AWS Lambda
      fix: Lambda has no /dev/shm, so Pool, Queue and Lock cannot work. Use threads, or Process with Pipe.
    - message: sem_open|Errno 38\]|cannot import name
      fix: This system has no named semaphores, so Pool, Queue and Lock cannot work. Use threads, or Process with Pipe.
    - message: Errno 2\]|WinError 2\]
      fix: Keep each lock, queue and block alive until the children have finished, and unlink a block only once.
    - message: File exists
      fix: Give the block another name, or unlink the one that an earlier run left.
    - message: Errno (13|30)\]
      platform: linux
      fix: Make /dev/shm writable for this user. Its usual mode is 1777.
    - platform: windows
      fix: Enlarge the paging file, or use fewer workers. Each one loads every library again.
    - platform: macos
      fix: Use fewer workers, locks and blocks, and close those that are finished.
    - platform: linux
      fix: Give /dev/shm more room (in a container, with --shm-size), or use fewer workers.
  match:
    - message: >-
        (WinError|Error) 1455|paging file is too small|insufficient shared memory|out of shared memory
        |unable to (write to file|open shared memory object|mmap \d+ bytes from file|allocate shared memory)\W{0,9}(/?torch|shm)(?!.{0,100}Too many open files)
        |Couldn't open shared (file mapping|event)|lacks a functioning sem_open
        |cannot import name (SemLock|sem_unlink) from _multiprocessing
        |(No such file or directory|File exists|cannot find the file specified|File not found)\W{0,4}(psm|wnsm)
        |(No space left on device|Permission denied).{0,20}/dev/shm|system provides too few semaphores
        |worker \(pid \d+\) is killed by signal: Bus error|Errno (2|13|28|38)\].{0,40}joblib will operate in serial mode
      priority: 6
    - type: OSError|FileNotFoundError|PermissionError|FileExistsError
      needs: [semaphore]
      unless: [orphaned]
      priority: 4
    - message: (semaphore|resource)_tracker.{0,80}Errno 38\]
      unless: [probed]
      priority: 4
    - message: Errno 38\]
      needs: [without-semaphores]
      unless: [probed]
      priority: 3
      likely: This system has no named semaphores, and that is its error for one. The log lacks the frame that would prove it.
    - seen: {innermost: 'SemLock\(|synchronize\.py:__init__:'}
      type: ^$
      needs: [cut]
      unless: [probed]
      priority: -3
      likely: The log ends where multiprocessing makes a semaphore, before it says what failed.
    - seen: {frames: '(ctx|context)\.(R?Lock|(Bounded)?Semaphore|(Simple)?Queue)\(|multiprocessing/synchronize\.py:'}
      type: ^$
      needs: [cut, without-semaphores]
      unless: [probed]
      priority: -3
      likely: The log ends where multiprocessing makes a lock or queue, on a system that has no named semaphores.
  examples:
    - "OSError: [WinError 1455] The paging file is too small for this operation to complete"
    - "FileNotFoundError: [Errno 2] No such file or directory: '/psm_21467a46'"

too-many-handles:
  title: A limit on handles or descriptors was hit
  stage: start-up
  scenario: processes-never-closed
  why: >-
    Every process, pipe and shared tensor costs descriptors. Windows can wait on at most 63 handles, which
    limits a pool to 61 workers.
  hidden: Linux has no limit of 63, and its limit on descriptors is usually higher than macOS's 256.
  fix: >-
    Cap the workers (`min(61, os.cpu_count())`), close processes and pipes that are finished, or raise `ulimit -n`.
  fixes:
    - message: at most \d+ handles|must be <= 61
      fix: Cap the workers, as with `min(61, os.cpu_count())`.
    - platform: windows
      fix: Use fewer workers, and close the processes, pipes and files that are finished.
    - message: .
      fix: Close the processes and pipes that are finished, use fewer workers, or raise `ulimit -n`.
  match:
    - message: need at most \d+ handles|max_workers must be <= 61|received \d+ items of ancdata|too many fds|Too many open files\. Communication with the workers
      priority: 6
    - message: shared memory object.{0,150}Too many open files
      priority: 7
    - message: Too many open files|Errno 24\]|filedescriptor out of range in select
      needs: [processes]
      priority: 6
  examples:
    - "ValueError: need at most 63 handles, got a sequence of length 66"
    - "RuntimeError: received 0 items of ancdata"

payload-too-large:
  title: A message exceeded the pipe's or the protocol's size limit
  stage: pickle
  logs_only: It needs a message of more than 2 GiB.
  why: >-
    Before Python 3.8 a message is limited to 2 GiB and a pickled string to 4 GiB. Windows fails to write a
    hand-off of several GiB to its pipe.
  hidden: A forked child shares its parent's memory, so a Process's arguments are never sent.
  fix: Send a file name or a shared-memory name in place of the data, or split it into smaller tasks.
  match:
    - message: format requires -2147483648 <= number <= 2147483647
      needs: [processes]
      priority: 7
    - message: i format requires -2147483648 <= number <= 2147483647
      needs: [bare]
      priority: 7
    - message: (cannot serialize|serializing) a (bytes object|string) larger than 4 Gi?B
      needs: [crossing]
      priority: 7
    - message: bad message length|NULL result without error in PyObject_Call
      needs: [plumbing]
      priority: 1
    - message: Errno 22\]
      needs: [pickling]
      priority: 1
    - message: Errno 22\] Invalid argument$
      needs: [bare, beside-truncated-handoff]
      priority: 1
    - type: MemoryError
      needs: [pickling]
      priority: 1
  examples:
    - "struct.error: 'i' format requires -2147483648 <= number <= 2147483647"
    - "OverflowError: cannot serialize a bytes object larger than 4 GiB"

socket-path-too-long:
  title: A socket's path passed the system's limit
  stage: start-up
  scenario: deep-temporary-folder
  why: >-
    The fork server and a Manager listen on a socket in the temporary folder, and an AF_UNIX path ends at
    108 bytes (104 on macOS).
  hidden: fork and spawn start a process with no socket. Linux used fork up to Python 3.13.
  fix: Point TMPDIR at a shorter path, at least until the first process or Manager has started.
  match:
    - message: AF_UNIX path too long
      needs: [processes]
      priority: 8
    - message: AF_UNIX path too long
      needs: [beside-listener]
      priority: 8
    - message: AF_UNIX path too long
      needs: [bare, beside-multiprocessing]
      priority: 8
    - seen: {frames: 'SocketListener\(address.*\n.*connection\.py:__init__:.*\Z|forkserver\.py:ensure_running:listener\.bind.*\Z'}
      type: ^$
      needs: [cut]
      unless: [probed, windows]
      likely: The log ends where multiprocessing binds a socket, before it says what failed. That is usually the path's length.

qsize-unavailable:
  title: Queue.qsize() is not available on macOS
  stage: run
  logs_only: It needs macOS.
  why: qsize() asks sem_getvalue(), which macOS does not implement.
  hidden: Linux and Windows implement it, under every start method.
  fix: Count the items yourself in a multiprocessing.Value, or use a Manager's Queue.
  match:
    - type: NotImplementedError
      needs: [queue-size]
      priority: 8
    - needs: [cut, queue-size, macos]
      priority: 8
    - type: NotImplementedError
      seen: {innermost: '\.qsize\(\)'}
      unless: [probed, windows, linux]
      priority: 8
      likely: &no-frame qsize() raised NotImplementedError, as a multiprocessing.Queue's does on macOS. The log lacks its frame.
    - type: NotImplementedError
      needs: [bare, beside-qsize]
      unless: [probed, windows, linux]
      priority: 8
      likely: *no-frame
