"""A line that ends in `# site` must be found, and no other."""

import ast
import gc
import textwrap

import pytest

from spawnlab.project import start_sites as scanning
from spawnlab.project.start_sites import StartSite, start_sites

STARTS = "import multiprocessing\nmultiprocessing.Pool()\n"
PROJECTS = {
    "imports": """
        import multiprocessing as mp, multiprocessing.pool, os, concurrent.futures
        from concurrent import futures
        from multiprocessing import Process as P, managers
        from os import fork
        mp.Process()  # site
        multiprocessing.pool.Pool()  # site
        P(target=mp.Manager())  # site
        managers.SyncManager()  # site
        futures.ProcessPoolExecutor()  # site
        concurrent.futures.process.ProcessPoolExecutor()  # site
        os.fork()  # site
        fork()  # site
        mp.Queue(), mp.current_process(), futures.ThreadPoolExecutor()
    """,
    "libraries": """
        import billiard, multiprocess, loky, torch.multiprocessing as tmp
        from joblib.externals.loky import get_reusable_executor
        billiard.Pool()  # site
        multiprocess.Process()  # site
        loky.ProcessPoolExecutor()  # site
        get_reusable_executor()  # site
        tmp.Process()  # site
    """,
    "star": "from multiprocessing import *\nPool()  # site\nLock()",
    "namesakes": """
        import asyncio, psutil, multiprocessing.dummy
        from multiprocessing import Process, dummy
        from multiprocessing.dummy import Pool
        from multiprocessing.pool import ThreadPool
        class Manager: pass
        class Threads(ThreadPool): pass
        psutil.Process(), Pool(), ThreadPool(), dummy.Process(), multiprocessing.dummy.Pool()
        asyncio.subprocess.Process(), Manager(), Threads(), repository.fork()
        def shadowed(Process):
            Process()
    """,
    "contexts": """
        import multiprocessing as mp
        from multiprocessing.context import BaseContext
        SPAWN = mp.get_context("spawn")
        SPAWN.Pool()  # site
        mp.get_context().Process()  # site
        def chosen():
            return mp.get_context("fork") if mp else None
        def run(given: BaseContext | None, mp_context, other, make=mp.Pool):
            local = chosen()
            local.Manager()  # site
            given.Process()  # site
            mp_context.Process()  # site
            make()  # site
            other.Process()
        def elsewhere(local):
            local.Manager()
        def late():
            global LATE
            LATE = mp.get_context()
        LATE.Pool()  # site
    """,
    "attributes": """
        import multiprocessing as mp, threading
        class Processes:
            kind = mp.Process
            def run(self):
                self.how.Pool()  # site
                self.kind()  # site
                self.lazy.Pool()  # site
            def __init__(self, how=None):
                self.how = how or mp.get_context()
            @property
            def lazy(self):
                return mp.get_context()
        class Threads(Processes):
            kind = threading.Thread
            def go(self):
                self.kind()
                self.how.Process()  # site
        Processes().how.Pool()  # site
    """,
    "subclasses": """
        import multiprocessing as mp
        from multiprocessing import Process
        class Worker(mp.get_context().Process):
            def __init__(self):
                mp.Process.__init__(self)
                super().__init__()
            @classmethod
            def make(cls):
                return cls()  # site
        class Process(Process): pass
        worker = Worker()  # site
        worker.start()
        Process()  # site
    """,
    "cycles": "import multiprocessing\na = b\nb = a.c\nclass C(C.D): pass\na(), C()",
    "across files": {
        "src/app/__init__.py": "from .base import Worker\nfrom . import base",
        "src/app/base.py": """
            import multiprocessing as mp
            CTX = mp.get_context()
            class Worker(mp.Process): pass
            class Holder:
                def __init__(self):
                    self.how = CTX
        """,
        "src/app/special.py": "from app import Worker\nclass Special(Worker): pass",
        "src/app/deep/use.py": """
            from ..special import Special as S
            from .. import base
            S()  # site
            base.CTX.Pool()  # site
        """,
        "src/app/held.py": "from .base import Holder\nHolder().how.Pool()  # site",
        "src/app/star.py": "from .special import *\nSpecial()  # site",
        "src/app/other.py": "class Worker: pass\nWorker()  # not that of base",
        "src/app/multiprocessing.py": "class Pool: pass",
        "main.py": "from app.multiprocessing import Pool\nimport app\nPool()\napp.Worker()  # site",
    },
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())


@pytest.mark.parametrize("name", PROJECTS)
def test_the_marked_lines_are_the_sites(tmp_path, name):
    files = PROJECTS[name] if isinstance(PROJECTS[name], dict) else {"app.py": PROJECTS[name]}
    write(tmp_path, files)
    marked = [
        (file, number)
        for file, text in sorted(files.items())
        for number, line in enumerate(text.splitlines(), 1)
        if line.endswith("# site")
    ]
    assert [(site.file, site.line) for site in start_sites(tmp_path)] == marked


def test_a_site_has_its_lines_and_its_call(tmp_path):
    write(tmp_path, {"a/b.py": b"\xef\xbb\xbfimport multiprocessing as mp\r\nmp.Pool(\r\n  2,\r\n)\r\n"})
    assert start_sites(tmp_path) == [StartSite("a/b.py", 2, 4, "mp.Pool")]


def test_only_own_code_counts(tmp_path):
    aside = "tests/a.py app/tests/b.py test_c.py conftest.py setup.py noxfile.py docs/d.py examples/e.py"
    aside += " benchmarks/f.py build/lib/g.py app/_vendor/h.py here/lib/i.py"
    write(tmp_path, dict.fromkeys([*aside.split(), "app/build/steps.py"], STARTS))
    write(tmp_path, {"app/__init__.py": "", "here/pyvenv.cfg": ""})
    assert [site.file for site in start_sites(tmp_path)] == ["app/build/steps.py"]


def test_a_file_that_does_not_parse_is_skipped(tmp_path):
    write(tmp_path, {"old.py": STARTS + "print 1", "nul.py": STARTS + "\0", "good.py": STARTS})
    assert [site.file for site in start_sites(tmp_path)] == ["good.py"]


def test_a_file_with_no_keyword_is_not_parsed(tmp_path, monkeypatch):
    write(tmp_path, {"plain.py": "print(1)", "app.py": STARTS})
    seen, parsed = [], scanning.parsed
    monkeypatch.setattr(scanning, "parsed", lambda source, name: seen.append(name) or parsed(source, name))
    start_sites(tmp_path)
    assert seen == ["app.py"]


def test_a_parse_during_a_garbage_collection_does_not_disturb_the_search(tmp_path):
    """The callback stands for another thread, which can get its turn there."""
    (tmp_path / "a.py").write_text(STARTS + "print([[1]])\n" * 5000)
    gc.callbacks.append(lambda *_: ast.parse("1"))
    try:
        assert len(start_sites(tmp_path)) == 1
    finally:
        gc.callbacks.pop()
    assert gc.isenabled()
