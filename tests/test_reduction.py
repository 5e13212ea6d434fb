"""The reducer's steps. A variant "fails" here if, run in this process, it prints a given word."""

import contextlib
import io
import random
import subprocess
import sys
import textwrap
import types
from pathlib import Path

import pytest

from spawnlab.model import Finding, Inherited, Location, Outcome, Role
from spawnlab.reducing.rewrites import backwards, observed, removing
from spawnlab.reducing.rewrites.draft import Draft, remove_what_can_go
from spawnlab.reducing.rewrites.merging import merged
from spawnlab.reducing.rewrites.program import ENTRY, foreign_imports, python_files
from spawnlab.reducing.rewrites.search import shrink
from spawnlab.reducing.rewrites.shortcut import start_the_reader_directly
from spawnlab.reducing.rewrites.slots import Slot
from spawnlab.reducing.rewrites.starts import starts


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


def reports_of(program):
    """As if two methods had run it."""
    return [subprocess.run([sys.executable, "-c", program[ENTRY]], capture_output=True, text=True).stderr] * 2


def after_a_trace(source, word, reports=reports_of):
    draft = Draft({ENTRY: textwrap.dedent(source)}, lambda one: word in printed_by(one[ENTRY]).split(), set())
    observed.shrink(reports, draft)
    return draft.program[ENTRY]


TRACED = """
    from __future__ import annotations
    import os
    SIZES = {"small": 2, "large": 9}
    seen = []
    def note(word: Missing):
        seen.append(word)
        return len(seen)
    class Box:
        def spare(self):
            return "never"
    def show(size, kind):
        if size > 5:
            print("too large")
        for turn in range(size):
            print(f"{kind}", turn, os.environ["HIDDEN"], *seen)
    first = note("noted")
    show(SIZES["small"], "box".upper().lower())
"""


def test_a_trace_removes_what_never_ran_and_puts_in_what_never_varied(monkeypatch):
    monkeypatch.setenv("HIDDEN", "swordfish")
    text = after_a_trace(TRACED, "noted")
    assert [part for part in ("too large", "spare", "swordfish") if part in text] == []
    assert "range(2)" in text and "show(2," in text and ", turn," in text
    assert "first = note(" in text  # its value is always 1, but it has an effect


@pytest.mark.parametrize("reports", ["", "@seen 0 ?\n[... 70000 bytes left out ...]\n"], ids=["none", "cut"])
def test_missing_reports_do_not_pass_for_code_that_never_ran(reports):
    source = "print('hello')\nprint('more')"
    assert after_a_trace(source, "hello", lambda program: [reports]) == source


def test_what_makes_an_unneeded_value_goes_with_no_variant_spent_on_its_inside():
    def variants(steps):
        body = "".join(f"    rows = [row + {step} for row in rows]\n" for step in range(steps))
        source = (
            f"def load():\n    rows = [0]\n{body}    return rows\nfor row in load():\n    print('hello', row)"
        )
        tried = []
        shrink(
            {ENTRY: source},
            lambda one: tried.append(one) or "hello" in printed_by(one[ENTRY]),
            lambda step: None,
        )
        return len(tried)

    assert variants(100) == variants(1)


def test_one_harmful_edit_does_not_cost_a_run_for_each_of_the_others():
    tried = []
    source = "".join(f"print({number})\n" for number in range(64))
    draft = Draft({ENTRY: source}, lambda one: tried.append(one) or "print(40)" in one[ENTRY], set())

    def remove_each(hopeful):
        block = Slot(ENTRY, hopeful.tree(ENTRY), "body")
        for statement in list(block.value):
            hopeful.attempt(block.without([statement]))

    draft.at_once(remove_each)
    assert (draft.program[ENTRY], len(tried) < 10) == ("print(40)\n", True)


def test_an_attribute_that_nothing_reads_stays_if_it_is_needed_however_deep():
    source = """
        class Inner:
            def __init__(self):
                self.spare, self.other = 1, 2
                self.wanted = 1
                self.unwanted = 1
        class Outer:
            def __init__(self):
                self.inner = Inner()
        def unused(): pass
        print(*(name for one in vars(Outer()).values() for name in vars(one)))
    """
    draft = Draft(
        {ENTRY: textwrap.dedent(source)}, lambda one: "wanted" in printed_by(one[ENTRY]).split(), set()
    )
    removing.unused(draft)
    assert (draft.needed, "unused" in draft.program[ENTRY]) == ({"inner", "wanted"}, False)


def test_classes_that_only_carry_a_value_go():
    source = """
        class Base:
            def __init__(self, word):
                self.word = word
        class Room(Base):
            def __init__(self, word):
                super().__init__(word)
            def __enter__(self):
                self.shown = self.word
                return self
            def __exit__(self, *error):
                pass
        class Hall(Room):
            pass
        with Hall("hello") as hall:
            print(hall.shown)
    """
    assert smallest(source, "hello") == {ENTRY: "print('hello')\n"}


def test_a_chain_of_calls_may_be_longer_than_pythons_stack():
    chain = "".join(f"def f{n}():\n    f{n + 1}()\n" for n in range(sys.getrecursionlimit() // 2))
    draft = Draft({ENTRY: chain + "f0()"}, None, set())
    last = [
        visit.block.node for visit in backwards._Walk(draft).visits() if visit.step is removing.all_statements
    ]
    assert [function.name for function in last] == [f"f{n}" for n in range(sys.getrecursionlimit() // 2)]


@pytest.mark.parametrize("seed", range(6))
def test_whatever_is_accepted_every_variant_compiles_and_the_search_ends(seed):
    source = Path(contextlib.__file__).with_name(["sched.py", "filecmp.py"][seed % 2]).read_text("utf-8")
    tried = []

    def still_fails(program):
        tried.append(compile(program[ENTRY], ENTRY, "exec"))
        return random.Random(f"{seed} {program[ENTRY]}").random() < 0.4

    shrink({ENTRY: source}, still_fails, lambda step: None)
    assert 0 < len(tried) < 1000


@pytest.mark.parametrize(
    ("setting", "line", "next_to_it"),
    [
        ("LIMITS.update(rows=5)\n    work()", "LIMITS.update(rows=5)", "LIMITS.update(rows=5)\n    START"),
        (
            "with limited(5):\n        done = work()\n    print(done)",
            "with conf.limited(5):",
            "with limited(5):\n        START",
        ),
        (
            "try:\n        LIMITS.update(rows=5)\n        work()\n    finally:\n        LIMITS.clear()",
            "LIMITS.update(rows=5)",
            "LIMITS.update(rows=5)\n        START",
        ),
    ],
    ids=["for good", "by a with", "until a finally"],
)
def test_the_reader_of_a_lost_variable_starts_as_soon_as_it_is_set(setting, line, next_to_it):
    source = (
        "LIMITS = {}\n"
        + "print()\n" * 60
        + f"def main():\n    {setting}\nif __name__ == '__main__':\n    main()"
    )
    lost = Inherited("conf.LIMITS['rows']", "5", "not set", Location("conf.py", function="main", source=line))
    finding = Finding("state-not-inherited", Role.CAUSE, globals=("conf.LIMITS",), inherited=(lost,))
    draft = Draft({ENTRY: source}, lambda one: line.replace("conf.", "") in one[ENTRY], set())
    start_the_reader_directly(finding, Outcome.FAIL, draft)
    text = draft.program[ENTRY].replace("multiprocessing.Process(target=read).start()", "START")
    assert (next_to_it in text, "assert LIMITS['rows']" in text, "work()" in text) == (True, True, False)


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


def test_merging_keeps_the_name_that_the_failure_is_known_by():
    program = MODULES["the same name twice"]
    text = merged(program, ["a.py", "b.py"], ["src.b.run"])[ENTRY]
    assert ("def run():\n    return 'et'" in text, printed_by(text)) == (True, "set")


SUITE = dedented(
    {
        "tests/conftest.py": """
            import pytest
            @pytest.fixture
            def base():
                yield 10
            @pytest.fixture(scope="session")
            def opened(base):
                try:
                    yield base * 2
                finally:
                    print("closed")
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
            ROWS = [(5, 6)]
            @pytest.mark.parametrize(("a", "b"), [pytest.param(1, 2, id="low")])
            def test_named(opened, a, b):
                print(opened + a + b)
            @pytest.mark.parametrize(["a", "b"], ROWS)
            def test_rows(a, b):
                print(a + b)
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
        ("pytest", "tests/test_a.py::test_named[low]", "first\n23\nclosed"),
        ("pytest", "tests/test_a.py::test_rows[5-6]", "first\n11"),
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
