local-object:
  title: A function or class defined inside a function had to be pickled
  stage: pickle
  scenario: local-closure-target
  why: >-
    Pickle sends a function or class as its importable name. One that is defined inside another function
    has no such name, so the other process could not find it.
  hidden: >-
    A forked child is a copy of its parent, so a Process's target and arguments are never pickled.
    Tasks and messages are pickled under fork too.
  fix: >-
    Move it to module level. Pass what it captured as arguments, with functools.partial, or as attributes
    of a module-level class with __call__.
  match:
    - message: (can't|cannot|couldn't) (pickle|get) local (object|attribute|o?b?j?e?c?(\.\.\.|$))
      needs: [crossing]
      priority: 3
    - message: (can't|cannot) pickle <(function|class) [^:]{0,200}<locals>
      needs: [crossing]
      priority: 3
  examples:
    - "AttributeError: Can't pickle local object 'main.<locals>.work'"
    - "AttributeError: Can't get local object 'main.<locals>.<lambda>'"
    - "_pickle.PicklingError: Can't pickle local object <function main.<locals>.work at 0x7f2c1e0>"

lambda:
  title: A lambda had to be pickled
  stage: pickle
  scenario: lambda-target
  why: >-
    Pickle sends a function as its importable name. Every lambda is named <lambda>, which no module has.
  hidden: &arguments-are-copied >-
    A forked child inherits it with the rest of its parent's memory, so as a Process's target or argument
    it is never pickled. As a task or message it fails under fork too.
  fix: Write it as a module-level def, or use functools.partial or the operator module.
  match:
    - message: can't pickle <function [\w.]{0,100}<lambda>|attribute lookup [\w.]{0,100}<lambda>|not found as [\w.]{0,200}<lambda>
      needs: [crossing]
      priority: 2
    # Markdown ate <lambda>, which leaves a function with no name.
    - message: can't pickle (<?function)? at 0x\w+>|attribute lookup on [\w.]{1,100} failed|not found as [\w.]{1,100}\.$
      needs: [crossing]
      priority: 2
    # Python 2 and 3.3 do not say which function.
    - message: attribute lookup (__builtin__|builtins)\.function failed
      needs: [crossing]
      priority: 2
  examples:
    - "_pickle.PicklingError: Can't pickle <function <lambda> at 0x7f2c1e0>: attribute lookup <lambda> on __main__ failed"
    - "_pickle.PicklingError: Can't pickle <function <lambda> at 0x7f2c1e0>: it's not found as __main__.<lambda>"

generator:
  title: A generator had to be pickled
  stage: pickle
  scenario: generator-arg
  why: A generator is a suspended frame of this interpreter. It has no state that pickle could rebuild elsewhere.
  hidden: *arguments-are-copied
  fix: >-
    Send the generator function and its arguments, and call it in the child. Or send an indexable object,
    so that each worker produces its own share.
  match:
    - message: (can't|cannot) (pickle|serialize) (async_)?generator (object|instances)|(attribute lookup|not found as) (__builtin__\.|builtins\.)?generator (failed|on builtins|$)
      needs: [crossing]
      priority: 2
  examples:
    - "TypeError: can't pickle generator objects"
    - "TypeError: cannot pickle 'generator' object"

ctypes-pointer:
  title: A ctypes pointer had to be pickled
  stage: pickle
  scenario: ctypes-pointer
  why: A pointer is an address in this process's memory. In a fresh interpreter it would point at nothing.
  hidden: A forked child has a copy of its parent's memory at the same addresses, so the pointer stays valid.
  fix: >-
    Send what is needed to open the resource, such as a path, and open it in the child: leave the handle
    out in __getstate__ and make it again on first use.
  match:
    - message: ctypes objects containing pointers cannot be pickled
      needs: [crossing]
      priority: 4
    - message: can't (pickle|get) (local object|<class) [^:]{0,60}(CDLL\.__init__|\.LP_c_|ctypes\.[^:]{0,40}(FuncPtr|CFunctionType))
      needs: [crossing]
      priority: 4
  examples:
    - "ValueError: ctypes objects containing pointers cannot be pickled"

lock:
  title: A threading lock had to be pickled
  stage: pickle
  scenario: lock-in-process-subclass
  why: >-
    A threading lock belongs to one process. It usually comes along inside something else: a client, a
    connection pool, a log handler, a queue.Queue.
  hidden: *arguments-are-copied
  fix: >-
    Build the object that holds it in the child (in run(), or in a Pool initializer), or leave the lock out
    in __getstate__. To lock across processes, use multiprocessing.Lock.
  fix_without_pool: >-
    Build the object that holds it in the child, in run() or the target, or leave the lock out in __getstate__.
    To lock across processes, use multiprocessing.Lock.
  match:
    - message: (can't|cannot) (pickle|serialize) (<(type|class))? (_?thread\.)?r?lock (object|instances|>)|attribute lookup (_?thread\.lock|lock on _thread)
      needs: [crossing]
      priority: 2
  examples:
    - "TypeError: can't pickle thread.lock objects"
    - "TypeError: can't pickle _thread.RLock objects"
    - "TypeError: cannot pickle '_thread.lock' object"

unpicklable-object:
  title: An object that cannot be pickled had to be sent
  stage: pickle
  scenario: open-file-arg
  why: >-
    Files, connections, modules, weak references and many extension types stand for something that exists
    only in this process.
  hidden: *arguments-are-copied
  fix: >-
    Send what describes it (a path, a URL, a name) and open it in the child, once per worker in a Pool
    initializer. Or leave it out in __getstate__.
  fix_without_pool: >-
    Send what describes it (a path, a URL, a name) and open it in the child's target. Or leave it out in
    __getstate__.
  match:
    - message: >-
        (can't|cannot|unable to) (pickle|serialize) [^:]{0,120}(objects?|instances|files)
        |(cannot|can't|can not|may not) be (pickled|serialized)|is not (picklable|pickleable)|no default __reduce__
        |pickling (of|is) .{0,100}not (enabled|supported)|Pickling client objects|does not support pickling
        |attribute lookup (__builtin__\.\w+|builtins\.\w+|\w+ on builtins) failed
        |cannot be converted to a Python object for pickling|Cowardly refusing to serialize non-leaf tensor
        |a class that defines __slots__ without|maximum recursion depth exceeded while pickling
      needs: [crossing]
      priority: 1
    # Cut off before the type's name ends.
    - message: ^(can't|cannot) pickle
      type: TypeError|PicklingError
      needs: [crossing]
      priority: -1
    - message: Could not pickle the task|Could not serialize (object|the argument)|Error sending result|Unserializable message
      priority: -4
    # Whatever __getstate__ or __reduce__ raised.
    - needs: [pickling]
      unless: [unpickling]
      type: &raised-by-the-object ^(?!.*(OSError|IOError|Pipe|Connection|Memory|Permission|FileNotFound|Interrupt|Warning|EOF|Traceback))(.+)
      priority: -4
    - seen:
        innermost: >-
          (reduction|forking)\.py:dumps?: |ForkingPickler(\(|\.dumps) |dump\(process_obj |:(__getstate__|__reduce__|__reduce_ex__):
          |(pickle|dill|cloudpickle\w*)\.py:(dump|save\w*|_batch_\w+):
      type: ^$
      needs: [cut, pickling]
      unless: [probed, unpickling]
      priority: -4
      likely: >-
        The log ends while something is pickled for another process, before the error that would name it.
        A child that had already died would stop the parent at the same place.
    # Python 3.14's notes, under an error that the paste has lost.
    - message: when serializing [\w.]{0,60}multiprocess\w*\.[\w.]{0,60}Process (state|object)
      type: ^$
      unless: [probed]
      priority: -4
      likely: A Process could not be pickled. The log lacks the error that would name what it held.
  examples:
    - "TypeError: cannot serialize '_io.TextIOWrapper' object"
    - "TypeError: cannot pickle 'TextIOWrapper' instances"
    - "TypeError: can't pickle weakref objects"
    - "TypeError: cannot pickle 'sqlite3.Connection' object"

pickle-identity:
  title: A function's or class's name leads to something else
  stage: pickle
  scenario: decorated-target
  why: >-
    Pickle sends a function or class as its name, and first checks that the name leads back to it. After
    a decorator, a reload or a patch, or for a class made under another name, it does not.
  hidden: *arguments-are-copied
  fix: >-
    Keep the original reachable under its own name and give the wrapper another (`fast = wrap(slow)`), or
    have the wrapper send its own name and unwrap it in the child.
  match:
    - message: it's not the same object as|it's not found as|attribute lookup .{1,200}failed|can't pickle .{1,300}(import of module|No module named)
      needs: [crossing]
  examples:
    - "_pickle.PicklingError: Can't pickle <function work at 0x7f2c1e0>: it's not the same object as __main__.work"
    - "_pickle.PicklingError: Can't pickle <class '__main__.Row'>: attribute lookup Row on __main__ failed"

unpickle-failed:
  title: An object was pickled, but could not be rebuilt
  stage: unpickle
  scenario: getattr-recursion
  why: >-
    The other side rebuilds an object without calling __init__, or calls the class with what __reduce__
    gave. A __new__ with required arguments, or a __getattr__ or __setstate__ that needs attributes, fails there.
  hidden: A forked child gets the object itself, not a rebuilt copy. As a task or message it fails under fork too.
  fix: >-
    Make `pickle.loads(pickle.dumps(obj))` work: add __getnewargs__ or __reduce__, and have __getattr__ raise
    AttributeError for attributes that are not set yet.
  match:
    - message: (task|result) has failed to un-serialize
      priority: -4
    - needs: [unpickling]
      type: *raised-by-the-object
      priority: -2
  examples:
    - "BrokenProcessPool: A task has failed to un-serialize. Please ensure that the arguments of the function are all picklable."

exception-not-picklable:
  title: A worker's exception could not make the trip back
  stage: result
  scenario: exception-init-args
  why: >-
    A worker's exception is pickled and rebuilt in the parent as `cls(*exc.args)`. That fails if __init__ takes
    other arguments than it passes on, or if the exception holds something unpicklable. The first error is lost,
    and a Pool then waits for ever.
  hidden: It happens under every start method, but only once a worker raises that exception.
  fix: >-
    Pass every __init__ argument on to super().__init__, or define __reduce__. For another package's exception,
    catch it in the worker and raise a plain one.
  match:
    - message: Error sending result
      needs: [exception]
      priority: 6
    - needs: [exception, pickling, probed]
      priority: 6
    - message: __init__\(\) (missing|takes|got)
      needs: [exception, unpickling]
      priority: 6
    - message: __init__\(\) (missing|takes|got)
      needs: [answer]
      priority: 6
    - message: (Error|Exception)\.__(init|new)__\(\) (missing|takes|got)
      needs: [unpickling]
      priority: 6
    - type: *raised-by-the-object
      needs: [exception, unpickling]
      priority: -1
    - message: UnpickleableExceptionWrapper|Failed to unpickle serialized exception|(can't|cannot) pickle traceback object
      needs: [crossing]
      priority: 6
  examples:
    - "multiprocessing.pool.MaybeEncodingError: Error sending result: '<multiprocessing.pool.ExceptionWithTraceback object at 0x7f2c1e0>'. Reason: 'TypeError(\"cannot pickle '_thread.lock' object\")'"

inheritance-only:
  title: A multiprocessing primitive was sent as a task or message
  stage: pickle
  scenario: lock-as-task-argument
  why: >-
    Queues, locks, shared values, pools and authentication keys can be handed over only while a process is
    being started, never through a pipe afterwards.
  hidden: >-
    It fails under every method. Code that reaches the primitive through a global works under fork, and meets
    this error when it is changed to pass it along.
  fix: >-
    Pass it in Process(args=...) or Pool(initializer=..., initargs=...), or use a Manager's version, whose
    proxy can be sent. If `self` brings it along, leave it out in __getstate__.
  match:
    - message: >-
        should only be shared between processes through inheritance|Pickling an AuthenticationString object is disallowed
        |pool objects cannot be passed between processes
      priority: 5
    - seen: {innermost: ':assert_spawning:|:__getstate__:(context\.)?assert_spawning\('}
      type: RuntimeError|^$
      priority: 5
  examples:
    - "RuntimeError: Lock objects should only be shared between processes through inheritance"
    - "NotImplementedError: pool objects cannot be passed between processes or pickled"
    - "TypeError: Pickling an AuthenticationString object is disallowed for security reasons"
