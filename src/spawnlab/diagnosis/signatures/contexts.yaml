context-mismatch:
  title: A primitive from one context was used with another's process
  stage: pickle
  scenario: lock-from-other-context
  why: >-
    A lock or queue made for fork has no name that a fresh child could open it by. Before Python 3.11.5 the
    child crashes with no message.
  hidden: It shows only where the default is fork and some processes are started by another method.
  fix: Take the primitives and the processes from one context, as in `ctx.Lock()` and `ctx.Process()`.
  match:
    - message: SemLock created in a fork context
      priority: 8
    - message: SemLock.{0,40} has no attribute _is_fork_ctx
      priority: 8
  examples:
    - "RuntimeError: A SemLock created in a fork context is being shared with a process in a spawn context."

start-method-already-set:
  title: The start method was set twice
  stage: start-up
  scenario: start-method-set-at-import
  why: >-
    set_start_method works once, and only before anything has used the default. At module level it runs again
    in every fresh child, where the method is already set.
  hidden: A forked child does not run module-level code again.
  fix: Use `multiprocessing.get_context(method)`, which changes nothing global. Or call it once, under the guard.
  match:
    - message: context has already been set
      priority: 8
  examples:
    - "RuntimeError: context has already been set"

start-method-unavailable:
  title: The program asks for fork where there is none
  stage: start-up
  scenario: asks-for-fork
  shows_on: wine:3.12
  why: Windows has only spawn. It has no fork, no forkserver and no os.fork.
  hidden: Linux and macOS have all three methods.
  fix: Use the default context, and make the target and its arguments picklable.
  match:
    - message: >-
        cannot find context for fork|forkserver start method not available
        |module os has no attribute (fork|forkpty|register_at_fork)(?![a-z]{0,3}ed)|module object has no attribute fork$
        |(cannot import name|multiprocessing\.context has no attribute) Fork(Server)?(Process|Context)
      priority: 8
    - seen: {innermost: 'get_context:raise ValueError\(cannot find context'}
      needs: [cut, windows]
      priority: 8
  examples:
    - "ValueError: cannot find context for 'fork'"
    - "AttributeError: module 'os' has no attribute 'fork'"

daemon-children:
  title: A daemonic process tried to start children
  stage: run
  scenario: pool-inside-pool
  why: >-
    A daemonic process is ended without warning, which would orphan its children, so it may have none. Pool,
    DataLoader and Celery workers are daemonic.
  hidden: It fails under every start method.
  fix: Flatten the work into one pool, or use ProcessPoolExecutor for the outer level (Python 3.9+).
  match:
    - message: daemonic processes are not allowed to have children
      priority: 8
    - seen: {innermost: ':start:(assert not _current_process\.(_config\.get\(daemon|_daemonic)|daemonic processes are not)'}
      type: AssertionError|^$
      priority: 8
  examples:
    - "AssertionError: daemonic processes are not allowed to have children"

gpu-after-fork:
  title: A GPU runtime was used in a forked child
  stage: run
  logs_only: It needs a GPU.
  needs_fork: true
  why: A GPU driver's context and threads do not survive a fork, and cannot be set up again in the copy.
  hidden: This one is the other way round; it fails under fork and works under spawn.
  fix: Start the workers with `get_context("spawn")`, or leave the GPU alone in the parent until they have started.
  match:
    - message: Cannot re-initialize (CUDA|XPU|MPS|NPU|HIP|\w{3,4}) in forked subprocess|CUDA initialized before forking
      priority: 8
    - message: &cuda-start CUDA (runtime |driver )?error.{0,10}initialization error|CUDA_ERROR_NOT_INITIALIZED|cudaErrorInitializationError|cuInit failed(.{0,5}(3|initialization error|not initialized)|.{0,2}$)
      needs: [any-worker]
      unless: [fresh, threaded]
      priority: 8
    - message: *cuda-start
      needs: [processes]
      unless: [fresh]
      priority: 8
    - message: *cuda-start
      needs: [beside-child]
      unless: [probed, fresh, threaded, windows, never-forks]
      priority: 7
      likely: &no-worker-frame >-
        CUDA could not start, as happens in a child that was forked after its parent had used it. The log does
        not show which process this was, and a broken driver would look the same.
    - message: cuInit.{0,40}(CUDA_ERROR_NOT_INITIALIZED|initialization error)|device count.{0,5}CUDA_ERROR_NOT_INITIALIZED
      unless: [probed, fresh, threaded, windows, never-forks]
      priority: 7
      likely: *no-worker-frame
  examples:
    - "RuntimeError: Cannot re-initialize CUDA in forked subprocess. To use CUDA with multiprocessing, you must use the 'spawn' start method"

fork-unsafe-runtime:
  title: A threaded runtime refused or aborted after fork
  stage: run
  logs_only: It needs macOS, or a native runtime such as OpenMP, gRPC or JAX.
  needs_fork: true
  why: >-
    A fork copies one thread. The locks and pools of Objective-C, OpenMP, gRPC or JAX are copied without the
    threads that would release them.
  hidden: This one is the other way round; it fails under fork and works under spawn.
  fix: Start the workers with `get_context("spawn")` or `"forkserver"`.
  match:
    - message: &unsafe-after-fork >-
        may have been in progress in another thread when fork\(\) was called|The process has forked and you cannot use this CoreFoundation
        |fork\(\) called from a process already using GNU OpenMP|os\.fork\(\) is incompatible with multithreaded code
        |Other threads are currently calling into gRPC, skipping fork|Fork support is only compatible with
        |multi-threaded, use of fork(pty)?\(\) may lead to deadlocks|Attempted to fork from a non-main thread
        |crashed on child side of fork|multi-threaded process forked|Using fork\(\) can cause Polars to deadlock
        |Unable to handle autograd's threading in combination with fork|is not fork-?safe
        |fork\(\) is not allowed since|This process \(pid=\d+\) is multi-threaded
      priority: 8
    - message: *unsafe-after-fork
      type: Warning
      unless: [probed]
      priority: 9
      likely: &only-a-warning >-
        This is a warning: the process forked while it had threads. The log does not show that a child hung or
        crashed because of it.
    # Notices that healthy runs print too, so they explain no traceback beside them.
    - message: process just got forked, after parallelism|executed an operation involving a call to the fork\(\) system call
      unless: [probed, beside-traceback]
      priority: 9
      likely: *only-a-warning
  examples:
    - "objc[811]: +[NSNumber initialize] may have been in progress in another thread when fork() was called."
    - "Terminating: fork() called from a process already using GNU OpenMP, this is unsafe."
    - "DeprecationWarning: This process (pid=4120) is multi-threaded, use of fork() may lead to deadlocks in the child."

not-a-child:
  title: A process was joined or polled by one that is not its parent
  stage: run
  scenario: join-from-a-sibling
  why: >-
    Only the process that started another can wait for it. A Process object that reaches a child, by a fork or
    inside an argument, is of no use there.
  hidden: Under fork a child has its parent's Process objects, and clean-up code such as __del__ finds them.
  fix: Leave join(), is_alive() and terminate() to the parent. Guard clean-up code with a check of os.getpid().
  match:
    - message: can only (join|test) a child process|can only start a process object created by current process
      priority: 8
    - type: ChildProcessError
      seen: {frames: 'forkserver\.py:ensure_running:'}
      priority: 8
      fix: >-
        The fork server belongs to the process that started it, and a copy made by os.fork() cannot use it. In the
        copy, start processes with `get_context("spawn")`. Or start that process through multiprocessing too.
  examples:
    - "AssertionError: can only join a child process"

helper-process:
  title: The program counted, waited for or ended one of multiprocessing's helpers
  stage: run
  scenario: helpers-are-counted
  needs_fresh_child: true
  why: >-
    spawn and forkserver start a resource tracker, and forkserver its server too. They are children like any
    other, and stay until the program ends.
  hidden: fork needs no helper.
  fix: >-
    Go by the processes that you started, or by multiprocessing.active_children(), and not by all the
    children that the system lists.
