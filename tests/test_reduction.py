"""The reducer's steps. A variant "fails" here if, run in this process, it prints a given word."""

import contextlib
import io
import sys
import textwrap
import types

import pytest

from spawnlab.reduction.draft import remove_what_can_go
from spawnlab.reduction.merging import merged
from spawnlab.reduction.program import ENTRY, foreign_imports, python_files
from spawnlab.reduction.search import shrink
from spawnlab.reduction.starts import starts


def dedented(files):
    return {name: textwrap.dedent(text) for name, text in files.items()}


def printed_by(source):
    text, module = io.StringIO(), types.ModuleType("__main__")
    arguments = list(sys.argv)
    try:
        with contextlib.redirect_stdout(text):
            exec(compile(source, ENTRY, "exec"), vars(module))
    except Exception as error:
        return f"failed: {error!r}"
    finally:
        sys.argv[:] = arguments
    return text.getvalue().strip()


def smallest(source, word):
    kept = [{ENTRY: textwrap.dedent(source), "notes.txt": "", "unused.py": "x = 1"}]

    def still_fails(program):
        fails = word in printed_by(program[ENTRY]).split()
        kept.extend([program] * fails)
        return fails

    shrink(kept[0], still_fails, lambda step: None)
    return kept[-1]


def test_halving_finds_what_must_stay_in_few_tries():
    left, tries = set(range(256)), []

    def remove(items):
        tries.append(items)
        can_go = not {3, 200} & set(items)
        left.difference_update(items if can_go else ())
        return can_go

    assert remove_what_can_go(sorted(left), remove) == sorted(left) == [3, 200]
    assert len(tries) < 32


def test_files_definitions_statements_and_arguments_go():
    source = '''
        """About it."""
        import os, json

        class Shop:
            def __init__(self, name: str, size=3):
                self.name, self.size = name, size
                self.stock = {"a": 1, "b": os.sep}
            def unused(self):
                return json.dumps(self.stock)
            def greet(self, loud, times):
                for _ in range(times):
                    try:
                        if loud:
                            print("hello", self.name.upper(), end="\\n")
                    finally:
                        self.size += 1

        def main(arguments):
            shop = Shop("corner", size=5)  # a comment
            shop.greet(True, 2)
            return 0

        if __name__ == "__main__":
            main([])
    '''
    assert smallest(source, "hello") == {ENTRY: "if __name__ == '__main__':\n    print('hello')\n"}


def test_what_nothing_names_stays_if_it_is_needed():
    source = """
        found = []
        def register(function):
            found.append(function.__name__)
        @register
        def spare(): pass
        @register
        def wanted(): pass
        print(*found)
    """
    text = smallest(source, "wanted")[ENTRY]
    assert ("def wanted" in text, "spare" in text) == (True, False)


MODULES = {
    "set through the module": {
        ENTRY: "import conf\ndef load():\n    conf.LEVEL = 'set'\nload()\nprint(conf.show())",
        "conf.py": "LEVEL = None\ndef show():\n    return LEVEL\nif __name__ == '__main__':\n    print('no')",
    },
    "the same name twice": {
        ENTRY: "from a import run as first\nimport b\ndef run(b=None):\n    return b or ''\n"
        "print(first() + b.run() + run())",
        "a.py": "def run():\n    return 's'",
        "b.py": "from __future__ import annotations\ndef run():\n    return 'et'",
    },
    "a package with relative imports": {
        ENTRY: "import pkg.deep.one\nfrom pkg import NAME, two\nprint(pkg.deep.one.S + two.E + NAME)",
        "pkg/__init__.py": "from .two import T as NAME",
        "pkg/two.py": "E, T = 'e', 't'",
        "pkg/deep/one.py": "from .. import two\nS = 's' + two.E[:0]",
    },
    "an import inside a function": {
        ENTRY: "def main():\n    try:\n        from a import *\n    finally:\n        print(WORD)\nmain()",
        "a.py": "WORD = 'set'",
    },
}


@pytest.mark.parametrize("program", MODULES.values(), ids=MODULES)
def test_modules_become_one_file_that_does_the_same(program):
    one = merged(program, python_files(program)[1:])
    assert (list(one), printed_by(one[ENTRY])) == ([ENTRY], "set")


SUITE = dedented(
    {
        "tests/conftest.py": """
            import pytest
            @pytest.fixture
            def base():
                yield 10
        """,
        "tests/test_a.py": """
            import pytest, unittest
            @pytest.fixture(autouse=True)
            def first():
                print("first")
            class TestIt:
                @pytest.mark.parametrize("a, b", [(1, 2), (3, 4)])
                def test_sum(self, base, a, b):
                    print(base + a + b)
            class Old(unittest.TestCase):
                @classmethod
                def setUpClass(cls):
                    cls.word = "old"
                def test_word(self):
                    print(self.word)
        """,
        "src/tool/__main__.py": "import sys\nprint(*sys.argv[1:])",
        "bin/job.py": "import sys\nprint(len(sys.argv))",
    }
)


@pytest.mark.parametrize(
    ("command", "test", "said"),
    [
        ("pytest", "tests/test_a.py::TestIt::test_sum[3-4]", "first\n17"),
        ("python -m unittest", "test_a.Old.test_word", "old"),
        ("python3 -m tool --fast now", None, "--fast now"),
        ("python -u ./bin/job.py a b", None, "3"),
    ],
)
def test_a_command_becomes_a_script(command, test, said):
    scripts = [one[ENTRY] for one in starts(SUITE, command.split(), test, None)]
    assert said in [
        printed_by(one) for one in scripts if "pytest.main" not in one and "subprocess" not in one
    ]


def test_only_what_it_does_not_hold_is_foreign():
    program = {
        ENTRY: "import os.path, mine\nfrom numpy.linalg import inv",
        "mine/__init__.py": "from . import x",
    }
    assert foreign_imports(program) == {"os", "numpy"}
