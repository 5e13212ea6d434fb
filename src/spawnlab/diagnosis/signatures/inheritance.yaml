state-not-inherited:
  title: The child relied on state that only a fork would have copied
  stage: run
  scenario: global-set-under-guard
  why: >-
    A fresh child imports your modules and nothing more. What the parent did after that (setting globals,
    parsing flags, filling registries, configuring a framework) has not happened in it.
  hidden: A forked child starts with a copy of all of its parent's state.
  fix: Pass the state as an argument, or set it up again in each worker with a Pool initializer.
  fix_without_pool: Pass the state to the child as an argument, or set it up again at the top of its target.
  fixes:
    - message: Apps aren't loaded|Models aren't loaded|settings are not configured
      fix: Call `django.setup()` in each worker before any model is imported, as with `Pool(initializer=django.setup)`.
    - message: before flags were parsed
      fix: Pass the flags' values as arguments, or parse them again in each worker with `flags.FLAGS(argv)`.
    - message: expected 3, got 0|need more than 0 values
      fix: Set FORKED_BY_MULTIPROCESSING=1 in the Celery worker's environment, or start it with `--pool=threads` or `--pool=solo`.
  # A live cell gets this from comparing the parent's values with the child's.
  match:
    - type: NameError
      needs: [worker, fresh]
      unless: [probed, inherits-nothing, module-level, never-defined]
      likely: >-
        A name is missing in a worker that was not forked, so it lacks whatever the parent defined while it ran.
        A misspelt name would look the same.
    - type: AttributeError|TypeError
      message: >-
        NoneType object (has no attribute|is not (subscriptable|callable|iterable)|does not support)
        |(argument|object) of type NoneType|unsupported operand type.{0,60}NoneType|PathLike object, not NoneType
        |argument after .{0,30}not NoneType|not supported between instances of .{0,40}NoneType|^__(enter|exit)__$
      needs: [worker, fresh]
      unless: [probed, inherits-nothing, module-level, none-from-a-call, plumbing, pickling, unpickling]
      likely: >-
        A value is None in a worker that was not forked, where a global keeps the value that it had at import.
        The log does not show whether the parent had set it.
    - type: AttributeError
      message: ^type object \w+ has no attribute|^module (\w+\.)?(__main__|builtins|config|cfg|settings|globals?|shared|state) has no attribute
      needs: [worker, fresh]
      unless: [probed, inherits-nothing, module-level, plumbing, pickling, unpickling]
      likely: >-
        A class or module lacks an attribute in a worker that was not forked, where it is as its import left it.
        The log does not show whether the parent had added it.
    - type: AppRegistryNotReady|UnparsedFlagAccessError
      needs: [worker]
      unless: [probed, forked, threaded, self-contained]
      likely: &not-set-up >-
        A framework is not set up in a worker, and only a forked one would have its parent's set-up.
        The log does not show whether the parent had set it up.
    - type: AppRegistryNotReady|UnparsedFlagAccessError
      needs: [bare, beside-multiprocessing]
      unless: [probed, forked, threaded, self-contained]
      likely: >-
        A framework is not set up, as in a worker that was not forked. The log speaks of multiprocessing, but
        lacks the frames that would show which process raised this.
    - message: &unconfigured >-
        settings are not configured|(Apps|Models) aren't loaded yet|before flags were parsed|HydraConfig was not set
        |Working outside of (application|request) context|No application found\. Either work inside
        |(is|has|was|been) not (been |yet )?(initiali[sz]ed|configured|set up)|(isn't|hasn't been) (initiali[sz]ed|configured|set up)
        |must (call [\w.]{1,40}(init|setup)\w{0,12}\(\)|be initiali[sz]ed) (before|first)|Cannot use uninitialized Proxy
        |Java Virtual Machine is not running|library not initialized
        |No registered \w+ with|is not (registered|in the [\w:]{1,40} registry)
      type: .
      needs: [worker, fresh]
      unless: [probed, threaded, self-contained]
      likely: *not-set-up
    - message: *unconfigured
      type: .
      needs: [child, never-forks]
      unless: [probed, threaded]
      likely: *not-set-up
    - seen:
        innermost: >-
          django/apps/registry\.py: |:apps?_config = apps\.get_containing_app_config |django/conf/__init__\.py:_setup:
          |django/db/models/base\.py:__new__: |absl/flags/_flagvalues\.py:__getattr__:
      type: ^$
      needs: [cut, child, fresh]
      unless: [probed, threaded, self-contained]
      likely: The log ends where a framework checks that it is set up, in a worker that was not forked.
    # Celery fills this list in the parent, for forked workers to inherit.
    - seen: {innermost: 'fast_trace_task:(tasks, accept, hostname = _loc|$)'}
      type: ValueError|^$
      unless: [probed]
    - message: not enough values to unpack \(expected 3, got 0\)|need more than 0 values to unpack
      seen: {innermost: '^$|billiard/'}
      needs: [celery]
      unless: [probed, forked]
      likely: Celery's workers fail so when they were not forked. The log lacks the frame that would prove it.

stale-forkserver:
  title: The child got the fork server's environment, not its parent's
  stage: run
  scenario: environment-changed-later
  why: >-
    The fork server is started once, with the environment of that moment, and every later child is a copy of
    it. What the parent puts in os.environ afterwards never arrives.
  hidden: Under fork and spawn a child gets the current environment. Linux used fork up to Python 3.13.
  fix: Pass the value as an argument, set it in a Pool initializer, or set it before the first process starts.
  fix_without_pool: Pass the value as an argument, or set it before the first process starts.
  match:
    - type: KeyError
      seen: {innermost: '(^|/)os\.py:__getitem__:|<frozen os>:__getitem__:|os\.environ\['}
      needs: [child, from-forkserver]
      unless: [probed, windows, macos, forked, threaded]
      likely: >-
        An environment variable is missing in a child of the fork server. The log does not show whether the
        parent had set it.

descriptor-not-inherited:
  title: A descriptor's number was used in a child that does not have it
  stage: run
  scenario: descriptor-as-argument
  why: >-
    A descriptor crosses as a plain number. A fresh child has none of its parent's open files, so there the
    number means nothing, or another file.
  hidden: A forked child inherits every descriptor.
  fix: Send the path and open it in the child, or send a socket or a multiprocessing.Pipe end, which do cross.
  match:
    - message: Errno 9\]|Bad file descriptor|Socket operation on non-socket|(WinError|Error) (6|10038)\]
      seen:
        frames: >-
          fdopen\( |os\.(p?read|p?write|close|dup2?|fstat|fsync|lseek|set_blocking)\( |fromfd\( |fileno ?= |osfhandle\( |open\(.*\Z
          |(open|mmap|FileIO|Connection|ioctl|fcntl|flock|select|register|add_reader|tcgetattr)\(\[?[\w.]{0,40}(fd|fileno|descriptor)
      needs: [child, fresh]
      unless: [probed, start-up, threaded]
      likely: >-
        A worker that was not forked used a descriptor by its number, and does not have it. The log does not
        show where the number came from.

attribute-lost-in-pickle:
  title: An object crossed without an attribute that the child needs
  stage: unpickle
  scenario: queue-subclass-attribute
  why: >-
    Its __getstate__ or __reduce__, often one that it inherits, leaves the attribute out. The child gets the
    object, but not all of it.
  hidden: A forked child gets the object itself, not a rebuilt copy.
  fix: Add the attribute in __getstate__ and __setstate__, or make it again in __setstate__.
  match:
    # multiprocessing's own classes pickle a fixed list of attributes, and a subclass inherits that.
    - type: AttributeError
      message: ^\w*(Queue|Lock|Semaphore|Condition|Barrier) object has no attribute
      seen: {statement: 'self\.(\w{1,60}).*\n.*has no attribute \1(\.|$)'}
      needs: [child, fresh]
      unless: [probed, threaded, unpickling]
      likely: >-
        A queue or lock lacks an attribute of its own in a worker that was not forked. A subclass of
        multiprocessing's classes loses its attributes on the way there.
    - type: AttributeError
      message: ^\w+(?<!simple)(?<!joinable)(?<!priority)Queue object has no attribute
      needs: [bare, beside-multiprocessing]
      unless: [probed, forked, threaded]
      likely: >-
        A subclass of multiprocessing's Queue loses its attributes on the way to a worker that was not forked.
        The log lacks the frames that would show which process raised this.

shared-after-fork:
  title: Forked processes used one socket, file offset or write buffer
  stage: run
  scenario: file-offset-shared
  why: >-
    A fork shares every open connection and file with the child, and copies what waits in their buffers.
    Processes then read each other's replies, move each other's place in a file, or write the same data twice.
  hidden: &fork-only This one is the other way round; it goes wrong under fork and works under spawn.
  fix: >-
    Open it in each child, as in a Pool initializer, and flush or close it before the fork. Or start the
    workers with `get_context("spawn")`.
  fix_without_pool: >-
    Open it in the child's target, and flush or close it before the fork. Or start the child with
    `get_context("spawn")`.
  needs_fork: true
  match:
    - message: MongoClient opened before fork|(connection|client|session|handle) (was )?(created|opened) in (a different|another|the parent) process
      unless: [probed]
      likely: The library saw that a connection crossed a fork. The log does not show what harm that did.
    - message: &garbled-stream >-
        decryption failed or bad record mac|alert bad record mac|Corrupted MAC on input|Mismatched MAC
        |Commands? out of sync|Packet sequence number wrong|Packets out of order|Malformed packet
        |lost synchronization with server|no message from the libpq|arrived from server while idle
        |without prior row description|insufficient data in \w message|unexpected field count in \w message
        |message contents do not agree with length|unexpected response from server; first received character
        |got response id \d+ but expected|Response id \d+ .{0,20}does not match|Protocol Error: b?.{1,40}, b?
        |Protocol error, got .{1,8} as reply type byte|Received 0x\w\w while expecting 0xce|UNEXPECTED_FRAME|ORA-(03106|03137|12592)
      needs: [any-worker]
      unless: &not-forked [probed, fresh, threaded, self-contained, never-forks]
      likely: >-
        A worker read a garbled stream, as happens when forked processes use one connection. Threads that
        share one, or a faulty network, would look the same.
    # The parent reads from a shared connection too, and many pastes have no frames.
    - message: *garbled-stream
      needs: [beside-workers]
      unless: *not-forked
      likely: >-
        A stream was garbled, as happens when forked processes use one connection. The log speaks of workers, but
        does not show that one used it. Threads, or a faulty network, would look the same.
    - message: >-
        Unknown sequence number while|Unknown request in queue while|Extra reply data still left in queue
        |xcb_xlib_(threads_sequence_lost|unknown_(seq|req))
        |XIO.{0,3}fatal IO error (0|11|25) |Fatal IO error (0|11) .{0,50}on X server
      needs: [beside-child]
      unless: *not-forked
      likely: >-
        The connection to the X server was garbled, as happens when a forked child uses its parent's. Threads that
        share it would look the same.
      fix: Start the child with `get_context("spawn")`, or before the first window is made.
    # A server's workers live long enough to meet these for other reasons.
    - message: >-
        SSL SYSCALL error: (EOF detected|Success|Bad file descriptor)|SSL connection has been closed unexpectedly
        |Lost connection to MySQL server during query|MySQL server has gone away|SSL: RECORD_LAYER_FAILURE
        |server closed the connection unexpectedly
        |This result object does not return rows\. It has been closed automatically
      needs: [worker]
      unless: [probed, fresh, threaded, self-contained, never-forks, celery]
      likely: >-
        A worker lost its connection, as happens when another forked process uses or closes the same one.
        A server that dropped it would look the same.
    - message: &wrong-bytes >-
        Bad CRC-32|Bad magic number for file header|File name in directory .{1,300} differ|CRC check failed
        |Error -3 while decompressing|Truncated file header|wrong B-tree signature|inflate\(\) failed
        |filter returned failure during read|bad object header version|NetCDF: HDF error|database disk image is malformed
        |Overlapped entries|MDB_BAD_RSLOT
      needs: [worker]
      unless: *not-forked
      likely: &garbled-file >-
        A worker read the wrong bytes from a file, as happens when forked processes move one file offset.
        A damaged file would look the same, and would fail with one worker too.
    - message: *wrong-bytes
      needs: [bare, beside-multiprocessing]
      unless: *not-forked
      likely: >-
        The wrong bytes were read from a file, as happens when forked processes move one file offset. The log
        lacks the frames that would show a worker, and a damaged file would look the same.
    - type: ReadError
      message: unexpected end of data|invalid header|bad checksum
      needs: [worker]
      unless: *not-forked
      likely: *garbled-file

duplicated-random-state:
  title: Forked processes drew the same random numbers
  stage: run
  scenario: random-generator-copied
  why: >-
    A fork copies a generator with its state, so every copy gives the same numbers. Only the `random` module's
    own generator is seeded anew: not a random.Random instance, nor NumPy's.
  hidden: *fork-only
  fix: Make a generator in each child, or give each task its own seed, as numpy.random.SeedSequence.spawn does.

thread-lost-in-fork:
  title: A forked child relied on a thread of its parent
  stage: run
  scenario: background-thread-lost
  why: >-
    A fork copies only the thread that calls it. The child has the other threads' queues and objects, but
    nothing that serves them.
  hidden: *fork-only
  fix: >-
    Start the thread in each child, as in a Pool initializer, os.register_at_fork or a server's post-fork hook.
    Or start the workers with `get_context("spawn")`.
  fix_without_pool: >-
    Start the thread in each child: in its target, with os.register_at_fork or in a server's post-fork hook. Or
    start the child with `get_context("spawn")`.

unexplained-difference:
  title: It behaves differently under this method, and nothing shows why
  stage: run
  scenario: depends-on-the-parent-process
  why: The difference is there in every repeat, but no difference in what the child inherited was seen.
  hidden: The cause is unknown.
  fix: >-
    Start from the difference. Look for what the parent sets up that the child does not, above all inside
    extension modules, where spawnlab cannot see. If it goes with PYTHONHASHSEED=0, the processes rely on
    one order of a set.
