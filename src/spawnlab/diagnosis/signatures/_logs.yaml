# What reading a log takes, besides the signatures. These patterns are searched in the text as it is.

# Exceptions whose names do not end in Error, Exception, Warning or Interrupt. One that begins its line
# with its module, as in `package.Name: ...`, need not be listed.
error_names:
  - _?RemoteTraceback
  - Broken\w{1,20}Pool
  - ProcessExpired
  - KilledWorker
  - AppRegistryNotReady
  - ImproperlyConfigured
  - BadZip[Ff]ile
  - BadGzipFile
  - StopIteration
  - SystemExit

# What stands just before a traceback that a worker process raised.
worker_headings:
  - ^ *Process \S{1,80}:\s*
  - RemoteTraceback:?\s*(?:"""|\'\'\')?\s*
  - RemoteError:[\s-]*
  - in DataLoader worker process \d+\.\s*Original\s*
  - Process \d+ terminated with the following error:\s*
  - LokyProcess-\d+ failed with traceback:[\s-]*
  - Exception in (?:initializer|worker):\s*
  - Pool process .{1,100} error:.{0,200}\s*

# Where well-known messages end. What follows on the line, or the next, is somebody's prose.
endings:
  - An attempt has been made.{0,120}?bootstrapp?ing phase
  - Attempt to start a new process.{0,120}?bootstrapp?ing phase
  - local (?:object|attribute) ['`][^'`]{1,200}['`]
  - (?:pickle|serialize) (?!local )'?[\w.]{1,100}'? (?:objects?|instances)\b(?!:| larger)
  - containing pointers cannot be pickled
  - attribute lookup .{1,200}? failed
  - it's not (?:the same object|found) as [\w.<>]{1,200}
  - on <module [^<>]{1,300}>
  - has no attribute '\w{1,100}'
  - name '\w{1,100}' is not defined
  - No module named '[\w.]{1,200}'
  - through inheritance
  - not allowed to have children
  - context has already been set
  - cannot find context for '\w+'
  - can only (?:join|test) a (?:child|started) process
  - Ran out of input
  - pickle data was truncated
  - \] (?:Broken pipe|Bad file descriptor|Connection reset by peer)
  - AF_UNIX path too long
  - while the future was running or pending
  - exited unexpectedly
  - is multi-threaded.{0,60}?deadlocks in the child
  - likely lead to a deadlock

# What begins something else, in a log whose lines have run together.
interruptions:
  - \d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d
  - \[?\d\d:\d\d:\d\d\b
  - (?:Original )?Traceback \(most
  - Process [\w:-]{1,60}\d:(?:\s|$)
  - Process finished with exit code
  - Exception (?:in thread|ignored)
  - (?:PS )?[A-Z]:\\[^<>\n]{0,200}>(?:\s|$)
  - (?:FAILED|ERROR) \S{1,200}\.py
  - '"""|```|={5}|-{5}'
  - \d{1,3}%\|

# One error is often printed twice, by the worker and by the parent. Each copy gets these marks from the other.
shared_marks:
  [pickling, unpickling, plain, storing, task, shipping, exception,
   threaded, self-contained, never-forks, none-from-a-call, module-level, importing-main]

# The commonest sign wins.
systems:
  windows: \b[A-Za-z]:[\\/]{1,2}(?<!//)\w|popen_spawn_win32|WinError|WindowsError|\\multiprocessing\\
  macos: (?<![:\w])(?<!/mnt/c)/Users/|/Library/|/opt/homebrew|/Applications/|objc\[|/Cellar/|/var/folders/|-darwin|-macos|Python\.framework
  linux: /usr/lib(?:64)?/python|/usr/local/lib(?:64)?/python|/home/|/opt/conda|/root/|/mnt/[a-z]/|linux

# Where no path shows the system, and the text names only one of these.
systems_in_prose:
  windows: (?s)\A(?!.*/lib/python\d).*?\bWindows\b  # no Python there has such a path
  macos: (?i)\b(?:mac ?os|os ?x|macbook)\b
  linux: \b(?:Linux|Ubuntu|Debian|CentOS|Fedora|Docker|Colab|WSL2?)\b

# Kinds of Linux that need advice of their own.
hosts:
  Android: /com\.termux/|/data/(?:data|user/\d+)/[a-z]+\.\w|[/.]chaquopy?[/.]|linux-android
  AWS Lambda: /var/(?:task|runtime|lang/lib)/

# The first that the log shows wins: spawn and forkserver pass through popen_fork.py too.
start_methods:
  forkserver: (?<![\w])(?:popen_)?forkserver\.py|ForkServer(?:Process|PoolWorker)-\d
  spawn: popen_spawn|spawn_main|Spawn(?:Process|PoolWorker)|torch[/\\]multiprocessing[/\\]spawn\.py.{0,40}in spawn\b
  fork: >-
    popen_fork\.py|Fork(?:Process|PoolWorker)-\d|forked subprocess|when fork\(\) was called|gunicorn[/\\](?:arbiter|workers)|spawned uWSGI worker

# In a very large log, only the surroundings of these words are read. Nearly every error that a
# signature recognises has one of them in its first line.
anchors: [Error, xception, Broken, BadZip, ickle, fork, bootstrapping, exited, "error:"]

# And the surroundings of these frames, through which any error at all can be a finding.
telling_frames: [from_parent), ForkingPickler, _fixup_main, forkserver.py]
