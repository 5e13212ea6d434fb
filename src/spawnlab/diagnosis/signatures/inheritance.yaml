state-not-inherited:
  title: The child relied on state that only a fork would have copied
  stage: run
  scenario: global-set-under-guard
  why: >-
    A fresh child imports your modules and nothing more. What the parent did after that (setting globals,
    parsing flags, filling registries, configuring a framework) has not happened in it.
  hidden: A forked child starts with a copy of all of its parent's state.
  fix: Pass the state as an argument, or set it up again in each worker with a Pool initializer.
  # A live cell gets this from comparing the parent's values with the child's.
  match:
    - type: NameError
      needs: [child, fresh]
      unless: [probed, importing-main]
    - type: AppRegistryNotReady|UnparsedFlagAccessError
      needs: [child]
      unless: [probed]
    - message: settings are not configured|Working outside of application context|GlobalHydra is not initialized|HydraConfig was not set
      needs: [child, fresh]
      unless: [probed]

stale-forkserver:
  title: The child got the fork server's environment, not its parent's
  stage: run
  scenario: environment-changed-later
  refines: [state-not-inherited]
  why: >-
    The fork server is started once, with the environment of that moment, and every later child is a copy of
    it. What the parent puts in os.environ afterwards never arrives.
  hidden: Under fork and spawn a child gets the current environment. Linux used fork up to Python 3.13.
  fix: Pass the value as an argument, set it in a Pool initializer, or set it before the first process starts.

descriptor-not-inherited:
  title: A descriptor's number was used in a child that does not have it
  stage: run
  scenario: descriptor-as-argument
  refines: [state-not-inherited]
  why: >-
    A descriptor crosses as a plain number. A fresh child has none of its parent's open files, so there the
    number means nothing, or another file.
  hidden: A forked child inherits every descriptor.
  fix: Send the path and open it in the child, or send a socket or a multiprocessing.Pipe end, which do cross.

attribute-lost-in-pickle:
  title: An object crossed without an attribute that the child needs
  stage: unpickle
  scenario: queue-subclass-attribute
  refines: [state-not-inherited]
  why: >-
    Its __getstate__ or __reduce__, often one that it inherits, leaves the attribute out. The child gets the
    object, but not all of it.
  hidden: A forked child gets the object itself, not a rebuilt copy.
  fix: Add the attribute in __getstate__ and __setstate__, or make it again in __setstate__.

shared-after-fork:
  title: Forked processes used one socket, file offset or write buffer
  stage: run
  scenario: file-offset-shared
  refines: [ordinary-error]
  why: >-
    A fork shares every open connection and file with the child, and copies what waits in their buffers.
    Processes then read each other's replies, move each other's place in a file, or write the same data twice.
  hidden: &fork-only This one is the other way round; it goes wrong under fork and works under spawn.
  fix: >-
    Open it in each child, as in a Pool initializer, and flush or close it before the fork. Or start the
    workers with `get_context("spawn")`.

duplicated-random-state:
  title: Forked processes drew the same random numbers
  stage: run
  scenario: random-generator-copied
  refines: [ordinary-error]
  why: >-
    A fork copies a generator with its state, so every copy gives the same numbers. Only the `random` module's
    own generator is seeded anew: not a random.Random instance, nor NumPy's.
  hidden: *fork-only
  fix: Make a generator in each child, or give each task its own seed, as numpy.random.SeedSequence.spawn does.

thread-lost-in-fork:
  title: A forked child relied on a thread of its parent
  stage: run
  scenario: background-thread-lost
  refines: [ordinary-error, deadlock, timed-out]
  why: >-
    A fork copies only the thread that calls it. The child has the other threads' queues and objects, but
    nothing that serves them.
  hidden: *fork-only
  fix: >-
    Start the thread in each child, as in a Pool initializer, os.register_at_fork or a server's post-fork hook.
    Or start the workers with `get_context("spawn")`.

unexplained-difference:
  title: It behaves differently under this method, and nothing shows why
  stage: run
  scenario: depends-on-the-parent-process
  refines: [state-not-inherited]
  why: The difference is steady over repeats, but no difference in what the child inherited was seen.
  hidden: The cause is unknown.
  fix: >-
    Start from the difference. Look for what the parent sets up that the child does not, above all inside
    extension modules, where spawnlab cannot see.
