"""Pieces from which the tests build logs."""

from spawnlab.diagnosis.logs.diagnose import diagnose_log

LIB = "C:\\Python38\\lib\\"
LINUX = "/usr/lib/python3.10/"


def traceback(error, *frames):
    lines = [f'  File "{file}", line 7, in {function}\n    {source}\n' for file, function, source in frames]
    return f"Traceback (most recent call last):\n{''.join(lines)}{error}\n"


def bootstrap(lib):
    return [
        (lib + "multiprocessing/process.py", "_bootstrap", "self.run()"),
        (lib + "multiprocessing/process.py", "run", "self._target(*self._args, **self._kwargs)"),
    ]


def in_child(error, source, lib=LIB, name="Process-1"):
    return f"Process {name}:\n" + traceback(error, *bootstrap(lib), ("job.py", "work", source))


def found(text):
    return [finding.signature for finding in diagnose_log(text).findings]


OWN = ("C:\\app\\main.py", "<module>", "main()")
START = [
    (LIB + "site-packages\\feeder\\pump.py", "begin", "self.worker.start()"),
    (LIB + "multiprocessing\\process.py", "start", "self._popen = self._Popen(self)"),
    (LIB + "multiprocessing\\reduction.py", "dump", "ForkingPickler(file, protocol).dump(obj)"),
]
SPAWN_MAIN = (LIB + "multiprocessing\\spawn.py", "spawn_main", "exitcode = _main(fd)")
LOAD = [SPAWN_MAIN, (LIB + "multiprocessing\\spawn.py", "_main", "self = reduction.pickle.load(from_parent)")]
TASK = (LIB + "multiprocessing\\pool.py", "worker", "result = (True, func(*args, **kwds))")
GET = (LIB + "multiprocessing\\pool.py", "get", "raise self._value")
LOCK = "TypeError: cannot pickle '_thread.lock' object"
LOST = traceback("EOFError: Ran out of input", *LOAD)
GENERATOR = traceback("TypeError: cannot pickle 'generator' object", OWN, *START)
