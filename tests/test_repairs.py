"""Each codemod, as a table: a program with its finding, and the program that comes out. Nothing is run."""

import subprocess
import textwrap

import pytest
from support import needs_git

from spawnlab.fixing.rewrites.catalogue import repairs_for
from spawnlab.fixing.rewrites.diff import unified_diff
from spawnlab.fixing.rewrites.problems import Problem
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.model import Culprit, Finding, Inherited, Location, Role

SITES = ("Process(", "Pool(", "Executor(", "Manager(", "Worker(")


def candidates(files, signature, *, at=None, culprit=None, lost=(), set_at=None, message="", script="app.py"):
    """`at` and `set_at` are text of the lines meant; a culprit is its path, its type and text of its line."""
    files = files if isinstance(files, dict) else {"app.py": files}
    files = {name: data if isinstance(data, bytes) else data.encode() for name, data in files.items()}

    def places(*texts):
        return [
            Location(name, number, function="<module>")
            for name, data in files.items()
            for number, line in enumerate(data.decode("latin-1").split("\n"), 1)
            if any(text in line for text in texts if text)
        ]

    def place(text):
        return places(text)[0] if text else None

    sites = tuple(places(*SITES))
    finding = Finding(
        signature,
        Role.CAUSE,
        message,
        location=place(at),
        started_at=sites[-1] if sites and signature != "missing-main-guard" else None,
        inherited=tuple(Inherited(name, "set", "not set", place(set_at)) for name in lost),
        globals=tuple(name for name in lost if name.isidentifier()),
    )
    found = culprit and Culprit(culprit[0], culprit[1], place(culprit[2] if culprit[2:] else None))
    sources = Sources(files, script)
    repairs = list(repairs_for(Problem(finding, found, sites), sources))
    return repairs, sources.obstacles


def sides(marked):
    """A program before and after, from one text whose lines begin with -, + or a space."""
    lines = [line or " " for line in textwrap.dedent(marked).strip("\n").split("\n")]
    return tuple("".join(f"{line[2:]}\n" for line in lines if line[0] != other) for other in "+-")


def closure(text, name="main.<locals>.work"):
    return {"signature": "local-object", "culprit": ("Process._target", f"function {name}", text)}


def unpicklable(path):
    return {"signature": "unpicklable-object", "culprit": (path, "object")}


def lost(*names, **more):
    return {"signature": "state-not-inherited", "lost": names, **more}


LAMBDA = closure("lambda", "<lambda>")
GUARD = {"signature": "missing-main-guard"}

MENDED = {
    "a TestCase's method is passed the values that it reads": (
        unpicklable("Process._target.__self__._outcome"),
        """
          class Tests(TestCase):
              def setUp(self):
                  self.port = 1
        -     def serve(self, times):
        -         print(self.port, times)
        +     @staticmethod
        +     def serve(port, times):
        +         print(port, times)
              def test(self):
        -         Process(target=self.serve, args=(2,))
        +         Process(target=self.serve, args=(self.port, 2))
        """,
    ),
    "a registration that main begins with is made at import": (
        lost("copyreg.dispatch_table", set_at="copyreg.pickle"),
        """
          import copyreg
          def main():
        -     copyreg.pickle(int, repr)
              Pool(2)
        + copyreg.pickle(int, repr)
          if __name__ == "__main__":
              main()
        """,
    ),
    "an mmap is opened again": (
        unpicklable("Process._args[0].data"),
        """
          import mmap
          class Table:
              def __init__(self, path):
                  self.path = path
                  with open(path, "rb") as file:
                      self.data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        +     def __getstate__(self):
        +         state = self.__dict__.copy()
        +         state["data"] = self.data.tell()
        +         return state
        +     def __setstate__(self, state):
        +         self.__dict__.update(state)
        +         with open(self.path, "rb") as file:
        +             self.data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        +         self.data.seek(state["data"])
        """,
    ),
    "a decorator's wrapper takes the name of what it wraps": (
        closure("def wrapper"),
        """
        + import functools
          import time
          def retry(times):
              def decorate(function):
        +         @functools.wraps(function)
                  def wrapper():
                      return [function() for _ in range(times)]
                  return wrapper
              return decorate
          @retry(3)
          def work(): pass
        """,
    ),
    "a sentinel is pickled by name": (
        lost("the identity of NOT_SET"),
        """
          import os
        - NOT_SET = object()
        + class _NotSet:
        +     def __reduce__(self):
        +         return "NOT_SET"  # pickled by name, so it is never copied
        + NOT_SET = _NotSet()
        """,
    ),
    "an object whose making has an effect goes under the guard": (
        {"signature": "import-side-effect", "at": "open("},
        """
          def empty(path):
              open(path, "w").close()
          class Log:
              def __init__(self): empty("log")
        - log = Log()
          def main(): print(log)
          if __name__ == "__main__":
        +     log = Log()
              main()
        """,
    ),
    "a context variable gets its value": (
        lost("unit"),
        """
          from contextvars import ContextVar
          unit = ContextVar("unit", default="m")
        + def init_worker(unit_value):
        +     unit.set(unit_value)
          if __name__ == "__main__":
              unit.set("ft")
        -     Pool(2)
        +     Pool(2, initializer=init_worker, initargs=(unit.get(),))
        """,
    ),
    "a library is set up by the parent's calls, not through its private state": (
        lost("mimetypes._db.types_map", set_at="suffix)  # last"),
        """
          import mimetypes
        + def _init_worker(suffix):
        +     mimetypes.add_type("a/a", ".a")
        +     mimetypes.add_type("b/b", suffix)  # last
          def main(suffix):
              mimetypes.add_type("a/a", ".a")
              mimetypes.add_type("b/b", suffix)  # last
        -     Pool(2)
        +     Pool(2, initializer=_init_worker, initargs=(suffix,))
        """,
    ),
    "__reduce__ gets the attribute that it left out": (
        {"signature": "attribute-lost-in-pickle", "lost": ["Depth().unit"]},
        """
          class Depth(list):
              def __reduce__(self):
        -         return Depth, (list(self),)
        +         return Depth, (list(self),), {"unit": self.unit}
        """,
    ),
    "a guard takes the work, and leaves what workers need": (
        GUARD,
        """
          import logging, multiprocessing as mp
          logging.basicConfig()
          options = parse()
        - print("starting")
          def scale(n):
              return n * options.scale
        - # the pool
        - pool = mp.Pool(2)
          LIMIT = 3
          def report(values):
              print(values[:LIMIT])
        - report(pool.map(scale, [1]))
        + if __name__ == "__main__":
        +     print("starting")
        +     # the pool
        +     pool = mp.Pool(2)
        +     report(pool.map(scale, [1]))
        """,
    ),
    "a Manager joins the guard that is there, with what depends on it": (
        GUARD,
        """
          import multiprocessing as mp
        - manager = mp.Manager()
        - totals = manager.dict()
          def add(key):
              totals[key] = 1
          if __name__ == '__main__':
        +     manager = mp.Manager()
        +     totals = manager.dict()
              add("a")
        """,
    ),
    "a guard does not change the order of what the parent does": (
        {"signature": "import-side-effect"},
        """
          import model
        - print("loading")
        + if __name__ == "__main__":
        +     print("loading")
          WEIGHTS = model.load()
          def predict():
              return WEIGHTS
        """,
    ),
    "a definition leaves the guard with those that it needs": (
        {"signature": "main-not-importable", "message": "Can't get attribute 'area' on <module>"},
        """
          import multiprocessing as mp
        + import math
        + def area(r):
        +     return math.pi * r * r
          if __name__ == "__main__":
        -     import math
        -     def area(r):
        -         return math.pi * r * r
              mp.Process(target=area, args=(1,)).start()
        """,
    ),
    "a closure takes its helper, its comment and its docstring along": (
        closure("def work"),
        '''
          import multiprocessing as mp


        + def _label(prefix, word):
        +     return prefix + word
        +
        +
        + # One for each chunk.
        + def _work(out, prefix, chunk):
        +     """Labels it.
        +
        +     In order.
        +     """
        +     out.put(_label(prefix, chunk))
        +
        +
          def main(prefix, out):
        -     def label(word):
        -         return prefix + word
        -
        -     # One for each chunk.
        -     def work(chunk):
        -         """Labels it.
        -
        -         In order.
        -         """
        -         out.put(label(chunk))
        -
        -     mp.Process(target=work, args=("a",)).start()
        -     return label("end")
        +     mp.Process(target=_work, args=(out, prefix, "a")).start()
        +     return _label(prefix, "end")
        ''',
    ),
    "a closure over self becomes a method": (
        closure("def work"),
        """
          class Feeder:
              def start(self, size):
        -         def work():
        -             self.queue.put(size)
        -         Process(target=work).start()
        +         Process(target=self._work, args=(size,)).start()
        +
        +     def _work(self, size):
        +         self.queue.put(size)
        """,
    ),
    "a closure that is returned becomes a partial": (
        closure("def work"),
        """
        + import functools
          import os
        + def _work(k, x):
        +     return x * k
          def main(k):
        -     def work(x):
        -         return x * k
        -     return work
        +     return functools.partial(_work, k)
        """,
    ),
    "a lambda that only calls gives way to what it calls": (
        LAMBDA,
        """
          def main(queue):
        -     Process(target=lambda: notify(queue, "done"), daemon=True).start()
        +     Process(target=notify, args=(queue, "done"), daemon=True).start()
        """,
    ),
    "a lambda's default becomes an argument, and its sum is still the child's": (
        LAMBDA,
        """
          def show(n): print(n)
        + def _run_show(i):
        +     show(i + 1)
          def main():
        -     return [Process(target=lambda i=i: show(i + 1)) for i in range(3)]
        +     return [Process(target=_run_show, args=(i,)) for i in range(3)]
        """,
    ),
    "a named lambda becomes a def": (
        LAMBDA,
        """
        - double = lambda n: n * 2  # cheap
        + def double(n):  # cheap
        +     return n * 2
        """,
    ),
    "a local class moves with its base": (
        {"signature": "local-object", "culprit": ("Process._args[0].__class__", "class main.<locals>.Job")},
        """
          import os
        + class Base: pass
        + class Job(Base): pass
          def main():
        -     class Base: pass
        -     class Job(Base): pass
              return Job()
        """,
    ),
    "a pool gets an initializer, in the layout of its call": (
        lost("RATE"),
        """
          RATE = 1
        + def init_worker(rate):
        +     global RATE
        +     RATE = rate
          if __name__ == "__main__":
              RATE = 2
              pool = Pool(
                  2,
        +         initializer=init_worker,
        +         initargs=(RATE,),
              )
        """,
    ),
    "a pool's own initializer keeps running, after the state has arrived": (
        lost("RATE"),
        """
          RATE = 1
        - def connect(name):
        + def connect(rate, name):
        +     global RATE
        +     RATE = rate
              print(name, RATE)
          if __name__ == "__main__":
              RATE = 2
        -     Pool(2, connect, ("disk",))
        +     Pool(2, connect, (RATE, "disk"))
        """,
    ),
    "an initializer that the caller chooses keeps running too": (
        lost("RATE"),
        """
          RATE = 1
        + def _init_worker(rate, initializer, *args):
        +     global RATE
        +     RATE = rate
        +     if initializer is not None:
        +         initializer(*args)
          def main(setup, extra):
        -     return Pool(initializer=setup, initargs=extra)
        +     return Pool(initializer=_init_worker, initargs=(RATE, setup, *extra))
        """,
    ),
    "what only the target reads becomes its parameter": (
        lost("JOBS"),
        """
          JOBS = Queue()
        - def work():
        -     JOBS.get()
        + def work(jobs):
        +     jobs.get()
          if __name__ == "__main__":
        -     Process(target=work).start()
        +     Process(target=work, args=(JOBS,)).start()
        """,
    ),
    "a target that is also called keeps its signature": (
        lost("RATE"),
        """
          RATE = 1
          def work(n):
              print(n * RATE)
        + def run_work(rate, *args):
        +     global RATE
        +     RATE = rate
        +     work(*args)
          if __name__ == "__main__":
              RATE = 2
              work(1)
        -     Process(target=work, args=(2,)).start()
        +     Process(target=run_work, args=(RATE, 2)).start()
        """,
    ),
    "a subclass takes the state as it starts, under a name that Process does not use": (
        lost("CONFIG['a']"),
        """
          CONFIG = {}
          class Worker(mp.Process):
              def run(self):
        +         global CONFIG
        +         CONFIG = self._parent_config
                  print(CONFIG["a"])
        +     def start(self):
        +         self._parent_config = CONFIG
        +         super().start()
          worker = Worker()
          worker.start()
        """,
    ),
    "a class is handed over by its attribute": (
        lost("Config.rate"),
        """
          class Config:
              rate = 1
        + def init_worker(rate):
        +     Config.rate = rate
          if __name__ == "__main__":
              Config.rate = 2
        -     Pool(2)
        +     Pool(2, initializer=init_worker, initargs=(Config.rate,))
        """,
    ),
    "a connection is made in the child": (
        lost("DB"),
        """
          import sqlite3
        + def _init_worker(path):
        +     global DB
        +     DB = sqlite3.connect(path)
          def main(path):
              global DB
              DB = sqlite3.connect(path)
        -     Pool(2)
        +     Pool(2, initializer=_init_worker, initargs=(path,))
        """,
    ),
    "children append to a log, and only the parent empties it": (
        lost("logging of the root logger", set_at="basicConfig"),
        """
          import logging
        + def init_worker():
        +     logging.basicConfig(filename="a.log", filemode="a")
          if __name__ == "__main__":
        -     logging.basicConfig(filename="a.log", filemode="w")
        -     Pool(2)
        +     open("a.log", "w").close()  # only once, since every process appends to it
        +     logging.basicConfig(filename="a.log", filemode="a")
        +     Pool(2, initializer=init_worker)
        """,
    ),
    "the fork server's children get today's environment": (
        {"signature": "stale-forkserver", "lost": ["os.environ['ZONE']"]},
        """
          import os
        + def _init_worker(environment):
        +     os.environ.update(environment)
          def main():
        -     Pool(2)
        +     Pool(2, initializer=_init_worker, initargs=(dict(os.environ),))
        """,
    ),
    "a file is opened again without being emptied": (
        unpicklable("Process._args[0].log"),
        """
          class Audit:
              def __init__(self, path):
                  self.log = open(path, "w")
        +         self._path = path
        +
        +     def __getstate__(self):
        +         state = self.__dict__.copy()
        +         del state["log"]
        +         return state
        +
        +     def __setstate__(self, state):
        +         self.__dict__.update(state)
        +         self.log = open(self._path, "a")
        """,
    ),
    "a file that is being read goes on where it was": (
        unpicklable("Process._args[0].data"),
        """
          class Reader:
              def __init__(self, path):
                  self.path = path
                  self.data = open(path, "rb")
        +
        +     def __getstate__(self):
        +         state = self.__dict__.copy()
        +         state["data"] = self.data.tell()
        +         return state
        +
        +     def __setstate__(self, state):
        +         self.__dict__.update(state)
        +         self.data = open(self.path, "rb")
        +         self.data.seek(state["data"])
        """,
    ),
    "a connection that is made on demand is only forgotten": (
        unpicklable("Process._args[0]._link"),
        """
          class Shop:
              def link(self):
                  if self._link is None:
                      self._link = connect()
        +
        +     def __getstate__(self):
        +         state = self.__dict__.copy()
        +         state["_link"] = None
        +         return state
        """,
    ),
    "each child makes its own NumPy generator": (
        {"signature": "duplicated-random-state", "lost": ["rng"]},
        """
          import numpy as np
          rng = np.random.default_rng()
          def draw():
        +     global rng
        +     rng = np.random.default_rng()
              print(rng.random())
          def main():
              Process(target=draw).start()
        """,
    ),
    "a cached connection is forgotten in the child": (
        {"signature": "shared-after-fork", "lost": ["a socket"], "at": "sendall"},
        """
          @functools.cache
          def link(): return socket.create_connection(ADDRESS)
          def ask():
        +     link.cache_clear()
              link().sendall(b"?")
          def main():
              Process(target=ask).start()
        """,
    ),
    "a class's own __getstate__ is added to": (
        unpicklable("Process._args[0].lock"),
        """
          from threading import Lock
          class Cache:
              def __init__(self):
                  self.lock = Lock()
              def __getstate__(self):
                  state = self.__dict__.copy()
                  state['hits'] = 0
        +         del state['lock']
                  return state
        +     def __setstate__(self, state):
        +         self.__dict__.update(state)
        +         self.lock = Lock()
        """,
    ),
    "a started process stays with its parent": (
        unpicklable("Process._target.__self__._Feeder__child._popen.finalizer._weakref"),
        """
          class Feeder:
              def start(self):
                  self.__child = make()
        +
        +     def __getstate__(self):
        +         state = self.__dict__.copy()
        +         state.pop("_Feeder__child", None)  # only the parent can use it
        +         return state
        """,
    ),
    "a private method gets a name that pickle can find": (
        {"signature": "unpickle-failed", "message": "'Feeder' object has no attribute '__work'"},
        """
          class Feeder:
              def start(self):
        -         return self.__work
        -     def __work(self): pass
        +         return self._work
        +     def _work(self): pass
          class Other:
              def __work(self): pass
        """,
    ),
    "a generator is made from its ingredients in the child": (
        unpicklable("Process._args[1]"),
        """
          def show(tag, rows): print(tag, list(rows))
        + def _run_show(limit, tag):
        +     rows = (n * n for n in range(limit))
        +     show(tag, rows)
          def main(limit):
        -     squares = (n * n for n in range(limit))
        -     Process(target=show, args=("a", squares)).start()
        +     Process(target=_run_show, args=(limit, "a")).start()
        """,
    ),
    "each child seeds NumPy": (
        {"signature": "duplicated-random-state", "lost": ["numpy.random"]},
        """
          import numpy as np
          def draw():
        +     np.random.seed()
              print(np.random.rand())
          def main():
              Process(target=draw).start()
        """,
    ),
    "a forked child gets a session of its own, set up alike": (
        {"signature": "shared-after-fork", "lost": ["session"]},
        """
          import requests
          session = requests.Session()
          session.trust_env = False
        + def _init_worker():
        +     global session
        +     session = requests.Session()
        +     session.trust_env = False
          def main():
        -     Pool(2)
        +     Pool(2, initializer=_init_worker)
        """,
    ),
}

REFUSED = {
    "logging is set up only for some inputs": (
        lost("logging of the root logger", set_at="basicConfig"),
        "import logging\ndef main(loud):\n if loud:\n  logging.basicConfig(level=10)\n Pool(2)\n",
    ),
    "a library is set up only for some inputs": (
        lost("sklearn._config._global_config", set_at="set_config(x"),
        "from sklearn import set_config\ndef main(fast):\n if fast:\n  set_config(x=1)\n Pool(2)\n",
    ),
    "a class leaves an attribute out on purpose": (
        {"signature": "attribute-lost-in-pickle", "lost": ["Job().cache"]},
        "class Job:\n def __getstate__(self): return {}\n def __reduce__(self): return Job, ()\n",
    ),
    "a closure sees an assignment that an argument would not": (
        closure("def work"),
        "def main():\n def work(): print(n)\n n = 1\n p = Process(target=work)\n n = 2\n p.start()\n",
    ),
    "a closure assigns to what it captured": (
        closure("def work"),
        "def main():\n n = 0\n def work():\n  nonlocal n\n  n += 1\n Process(target=work).start()\n",
    ),
    "a mutable default would be shared between calls": (
        closure("def work"),
        "def main():\n def work(seen=[]): seen.append(1)\n Process(target=work).start()\n",
    ),
    "a decorator would wrap other parameters": (
        closure("@retry"),
        "def main(n):\n @retry\n def work(): print(n)\n Process(target=work).start()\n",
    ),
    "a local class uses a local variable": (
        {"signature": "local-object", "culprit": ("Process._args[0]", "class main.<locals>.Job")},
        "def main(n):\n class Job:\n  def run(self): return n\n return Job()\n",
    ),
    "the parent has taken from the generator": (
        unpicklable("Process._args[0]"),
        "def main():\n rows = (n for n in 'ab')\n next(rows)\n Process(target=list, args=(rows,)).start()\n",
    ),
    "a database is in memory": (
        unpicklable("Process._args[0].db"),
        "import sqlite3\nclass Store:\n def __init__(self):\n  self.db = sqlite3.connect(':memory:')\n",
    ),
    "the constructor has used the connection": (
        unpicklable("Process._args[0].link"),
        "class Shop:\n def __init__(self):\n  self.link = connect()\n  self.link.login()\n",
    ),
    "nothing is known of the object": (
        unpicklable("Process._args[0].model"),
        "class Shop:\n def __init__(self):\n  self.model = train()\n",
    ),
    "a test has replaced a function": (lost("rate"), "def rate(): return 1\ndef main():\n Pool(2)\n"),
    "the pool's initializer may be among its keywords": (
        lost("RATE"),
        "RATE = 1\ndef main(**k):\n Pool(**k)\n",
    ),
    "a local variable hides the global": (lost("RATE"), "RATE = 1\ndef main(RATE):\n Pool(2)\n"),
    "an assertion would change": (
        closure("def work"),
        "def test(n):\n def work(): return n\n Process(target=work).start()\n assert work() == 1\n",
    ),
    "the module is imported, so a guard would drop its work": ({**GUARD, "script": None}, "m = Manager()\n"),
}


@pytest.mark.parametrize(("finding", "marked"), MENDED.values(), ids=MENDED)
def test_the_first_candidate(finding, marked):
    before, after = sides(marked)
    repairs, obstacles = candidates(before, **finding)
    assert not obstacles
    assert repairs[0].data.decode() == after


@pytest.mark.parametrize(("finding", "program"), REFUSED.values(), ids=REFUSED)
def test_no_candidate_where_the_meaning_could_change(finding, program):
    assert candidates(program, **finding) == ([], {})


def test_a_buffer_is_flushed_before_the_fork():
    before, after = sides("""
          LOG = open("log", "w")
        + LOG.flush()  # or the child writes it too
          Process(target=work).start()
    """)
    unwritten = Inherited("LOG", "unwritten data for 'log'", "a copy of it, to write again")
    finding = Finding(
        "shared-after-fork", Role.CAUSE, started_at=Location("app.py", 2), inherited=(unwritten,)
    )
    (repair,) = repairs_for(Problem(finding), Sources({"app.py": before.encode()}, "app.py"))
    assert repair.data.decode() == after


def test_state_of_another_module_is_set_there_and_a_public_target_keeps_its_signature():
    before, after = sides("""
          from . import config
          def work():
              print(config.RATE)
        + def _run_work(rate):
        +     config.RATE = rate
        +     work()
          def start():
        -     Process(target=work).start()
        +     Process(target=_run_work, args=(config.RATE,)).start()
    """)
    files = {"src/shop/__init__.py": "", "src/shop/config.py": "RATE = 1\n", "src/shop/jobs.py": before}
    (repair,), _ = candidates(files, **lost("shop.config.RATE"), script=None)
    assert (repair.file, repair.data.decode()) == ("src/shop/jobs.py", after)


SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "a BOM": lambda text: text.encode("utf-8-sig"),
    "Latin-1": lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "two spaces": lambda text: text.replace("    ", "  ").encode(),
    "no last line feed": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
@needs_git
def test_a_file_keeps_its_form_and_git_applies_the_patch_below_the_top(save, tmp_path):
    before, after = sides("""
          NAME = "café"
        + def init_worker(name):
        +     global NAME
        +     NAME = name
          if __name__ == "__main__":
              NAME = "thé"
        -     Pool(2)
        +     Pool(2, initializer=init_worker, initargs=(NAME,))
    """)
    name, folder = "my tôols/app.py", tmp_path / "below"
    (repair,), _ = candidates({name: save(before)}, **lost("NAME"), script=name)
    assert repair.data == save(after)

    (folder / name).parent.mkdir(parents=True)
    (folder / name).write_bytes(save(before))
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    patch = unified_diff(name, save(before), repair.data)
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=patch, cwd=folder, check=True)
    assert (folder / name).read_bytes() == save(after)


def test_a_file_that_cannot_be_parsed_is_named_with_its_line():
    repairs, obstacles = candidates("import os\n\nPool(2) ) \n", **GUARD)
    assert repairs == []
    assert obstacles == {"app.py": "app.py:3: unmatched ')'"}
