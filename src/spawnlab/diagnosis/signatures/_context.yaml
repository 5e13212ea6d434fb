# A mark says in what situation an error arose. Signatures ask for marks with `needs` and `unless`.
#
# `frames` is searched in the error's frames, one a line as `path/file.py:function:source line`, and
# `innermost` in the last of them. `text` is searched in its type and message, `statement` in the source line
# that failed with the message on a line below it, and `nearby` in the rest of the log. All are squeezed
# first (see `squeeze`), and the patterns with them.
#
# The engine adds `bare` (no frames to judge by) and `crossing` (pickled for another process, as far as
# can be told). In a live cell the probe adds what it saw first-hand, and `probed`. A log adds `cut` (the
# traceback stops before its error), `fresh` or `forked` (how its children start), `orphaned` (a child was still
# starting after its parent had crashed), and its system's name.
marks:
  pickling:
    frames: >-
      (multiprocess\w*|billiard|loky/backend|loky)/(reduction|forking)\.py:(dumps?|save\w*|dispatcher):
      |ForkingPickler(\(file, protocol.{0,20}\)\.dump\(|\.dumps\() |reduction\.dump\( |cls\(buf, protocol.{0,20}\)\.dump\(
      |dump\(process_obj |joblib/(_?pool)\.py:send:
      |queues\.py:_feed:(send\(obj\)|obj_? = ) |pool\.py:_handle_tasks:
    text: Error sending result|Could not pickle the task|Unserializable message
  unpickling:
    frames: >-
      ForkingPickler\.loads\( |self = (reduction\.)?(pickle\.)?load\(from_parent |(spawn|forking)\.py:_?main:\s?$
      |(multiprocess\w*|billiard)/connection\.py:recv:(return|$)
      |pool\.py:(_handle_results|worker):task = get\(\)
      |popen_loky_\w+\.py:[^:]*:(process_obj|self) =
    text: failed to un-serialize
  # Frameworks that pickle on their own way to a worker.
  shipping:
    frames: >-
      distributed/(protocol|worker|client|comm) |dask/multiprocessing |(^|/)ray/ |pyspark/ |apache_beam/
      |(^|/)(celery|kombu|pathos|pebble|mpire|mpi4py|ipyparallel|parsl|execnet|loky)/ |joblib/parallel
    text: Could not serialize (object|the|broadcast)|RayTaskError
  # A parent that starts a process, or passes on what happened in one.
  relayed:
    frames: >-
      (multiprocess\w*|billiard)/(pool\.py:(get|next|map|apply|starmap)|process\.py:start|popen|context\.py|managers\.py:_callmethod|forking)
      |futures/process\.py:_chain |futures/_base\.py:(result|__get_result)
    innermost: '\.start\(\)$|(pool|executor)\.(i?map|starmap|apply|submit)\w*\('
  # Pickling for a copy, a file or a cache, which no other process is waiting for.
  storing:
    frames: >-
      (^|/)(copy|shelve)\.py: |deepcopy\( |copy\.copy\( |torch/serialization\.py |joblib/(numpy_pickle|hashing|memory)\.py
      |cache[^:]*\.py:[^:]*:.{0,60}dumps?\( |diskcache/ |pandas/io/pickle |streamlit/runtime/caching
      |torch\.(save|load)\( |to_pickle\( |joblib\.(dump|load)\(
  # A direct call to pickle, for whatever purpose.
  plain:
    frames: ':(?!.{0,60}(forking|reduction)).{0,60}(pickle|dill|pkl)\.(dump|load)s?\('
  # An exception was the payload.
  exception:
    innermost: '(exceptions?|errors)\.py:'
    text: >-
      Error sending result:.{0,60}(ExceptionWithTraceback|ExceptionInfo|RemoteException)
      |Error sending result:.{0,3}\w*(Error|Exception)\(
  # The parent was reading a worker's answer.
  answer:
    frames: pool\.py:_handle_results|process\.py:(wait_result_broken_or_wakeup|_queue_management_worker)
    text: A result has failed to un-serialize
  child:
    frames: >-
      (multiprocess\w*|billiard)/(process\.py:_bootstrap:|pool\.py:(worker|mapstar|starmapstar|workloop):|spawn\.py:(spawn_main|_main):)
      |forkserver\.py:(main|_serve_one): |:_process_worker: |utils/worker\.py:_worker_loop
      |:_bootstrap:self\.run\(\) |:worker:result = \(True, func\( |torch/multiprocessing/spawn\.py:_wrap:
    text: in DataLoader worker process
  # The parent raised a worker's error again. A thread's error would have the thread's frames below this one.
  passed-on:
    innermost: 'pool\.py:(get|next):|futures/_base\.py:__get_result:'
  # What looks like a pool's worker is a thread.
  threaded:
    frames: 'pool\.py:(get|next):.*\n.*pool\.py:worker:|futures/thread\.py:|multiprocessing/dummy/'
  # The child ended with this error: nothing caught it and sent it to the parent.
  fatal:
    frames: ':_bootstrap:self\.run\(\)|process\.py:_bootstrap:|:_process_worker:initializer\(|billiard/pool\.py:(__call__|after_fork):'
  # A server or task queue, whose workers are forked unless the log shows otherwise.
  served:
    frames: celery/(app|task)/trace\.py:|gunicorn/workers/|(^|/)rq/(worker|job)|django_q/(cluster|worker)|airflow/task/task_runner/
    nearby: Fork(Process|PoolWorker)|Booting worker with pid|spawned uWSGI worker|\[pid:\d+\|app:|\(prefork\)|PoolWorker-\d|Task [\w.]{1,100}\[[\w-]{36}\] raised
  # The child loads the application for itself, and is not meant to inherit anything.
  self-contained:
    frames: (^|/)(uvicorn|hypercorn|granian|watchfiles|watchgod)/
  # A library whose workers start afresh on every platform.
  never-forks:
    frames: (^|/)(loky|distributed|ray)/
  # A None that a call or a failed look-up gave, as in any process: an unread image, an unmatched pattern or tag.
  none-from-a-call:
    statement: >-
      \)\.(\w{1,60}).*\n.*has no attribute \1$ |\)\[.*\n.*not subscriptable |\[[^\]\n]{0,40}:.*\n.*not subscriptable
      |\)(:|\]|\))?\n.*not iterable
    text: NoneType object has no attribute (shape|astype|ndim|dtype|transpose|group|groups|groupdict|span|text|get_text|find|find_all)(?![a-z]{1,12}$)
  celery:
    nearby: Task handler raised error|celery[./]app|billiard\.einfo|celery (-A|--app|worker)
  # A name that is missing in the parent too: one of Python 2's built-ins, or a variable of a function.
  never-defined:
    text: name (xrange|unicode|basestring|raw_input|long|reload|WindowsError) is not defined|free variable
  module-level:
    frames: 'import.*\n.*:<module>:.*\Z'
  start-up:
    frames: >-
      (multiprocess\w*|billiard|loky/backend)/spawn\.py:(spawn_main|_main|prepare|_fixup_main\w*|import_main_path):
      |forkserver\.py:(main|_serve_one|_handle_preload): |(multiprocessing|billiard)/forking\.py:(main|prepare):
      |exitcode = _main\(fd |pickle\.load\(from_parent |popen_loky_\w+\.py:(<module>|main):
      |:(spawn_main|steal_handle|_fixup_main_from_(path|name)):
  importing-main:
    frames: >-
      spawn\.py:(prepare|_fixup_main\w*|import_main_path): |forking\.py:prepare: |run_name="__mp_main__"
      |:_fixup_main_from_(path|name):
  # The main module's own code was not reached.
  reading-main:
    innermost: 'runpy(\.py|>)?:(_get_code_from_file|run_path|_get_module_details|_get_main_module_details):|forking\.py:prepare:'
  # Raised by the function that a pool ran.
  task:
    frames: pool\.py:(worker:result =|mapstar|starmapstar)|process\.py:_process_worker:r =
  semaphore:
    innermost: (synchronize|shared_memory|heap)\.py:|SemLock(\._rebuild)?\(|shm_open\(
  queue-size:
    innermost: 'queues\.py:qsize:|_semlock\._get_value\(\)'
  printing:
    innermost: ":(print\\(|sys\\.std(out|err)\\.)|(socket|ssl|socketserver|subprocess|http/client)\\.py:"
  # For an error with no frames, what the rest of the log and its prose speak of is all there is to go by.
  beside-multiprocessing:
    nearby: >-
      multiprocessing(?![./]dummy|\.pool(\.|import)ThreadPool) |ProcessPool |Spawn(Process|PoolWorker) |start method
      |num_workers |DataLoader |os\.fork\(
  beside-talk-of-a-child:
    nearby: (child|second|separate|another|new|worker|sub)-?process|fork(ed|ing|\()|Process\(target
  beside-abrupt-end:
    nearby: Killed|Segmentation fault|Bus error|Illegal (hardware )?instruction|Abort|core dumped|KeyboardInterrupt|\^C|SIG(KILL|TERM|SEGV)|out of memory|Terminated
  beside-forking-server:
    nearby: gunicorn|uwsgi|--preload|preload_app|celery|/Worker-\d
  beside-parallel-work:
    nearby: multiprocess|process\(|pool|spawn|worker|parallel|n_jobs|num_proc|pathos|loky|dask|spark|ray\.(init|remote)
  beside-storing:
    nearby: >-
      (torch|joblib|pickle|dill)\.(save|loads?|dumps?)\( |deepcopy\( |(read|to)_pickle\( |/dill[-/]
      |::test\w{0,60}(pickl|serializ|deepcopy)
  beside-traceback:
    nearby: Traceback \(most recent
  beside-qsize:
    nearby: qsize\(
  # AWS Lambda and Android.
  without-semaphores:
    nearby: /var/(task|runtime|lang/lib)/|AWS Lambda|/com\.termux/
  beside-truncated-handoff:
    nearby: spawn_main.{0,1000}pickle data was truncated
  beside-dead-worker:
    nearby: TerminatedWorkerError|BrokenProcessPool|WorkerLostError|exit codes of the workers|Worker exited prematurely
  beside-listener:
    nearby: /pymp-|arbitrary_address\(|forkserver|multiprocessing[./](managers|connection|resource_sharer)|SyncManager
  from-forkserver:
    nearby: ForkServer(Process|PoolWorker)|forkserver\.py|python3\.(1[4-9]|[2-9]\d)t?/(multiprocessing|concurrent)
  forkserver:
    frames: 'forkserver\.py:(connect_to_new_process|read_signed|read_unsigned|ensure_running):'
  processes:
    frames: >-
      (^|/)(multiprocess\w*|billiard|loky|pathos|pebble)/ |futures/process\.py |data/(dataloader|_utils/worker)\.py
      |ForkingPickler |joblib/(parallel|_?pool|_memmapping)
    text: DataLoader|multiprocessing\.
  # multiprocessing itself raised it, not the code that it runs.
  plumbing:
    innermost: >-
      (^|/)(multiprocess\w*|billiard|loky|loky/backend)/(?!pool\.py:(get|next):|process\.py:run:)\w+\.py:
      |futures/process\.py: |ForkingPickler |selectors\.py:

# A mark that any of the listed ones implies.
groups:
  worker: [child, passed-on]
  any-worker: [child, passed-on, served]
  beside-workers: [beside-multiprocessing, beside-forking-server]
  beside-child: [child, passed-on, beside-multiprocessing, beside-forking-server, beside-talk-of-a-child]
  # Where a child's error says nothing of what a fork would have given it.
  inherits-nothing: [threaded, self-contained, never-forks, importing-main]
