"""Ways to turn a command into a program that `python broken.py` runs, the simplest first."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from spawnlab.guest.main_guard import MAIN_GUARD
from spawnlab.project.layout import SOURCE_FOLDERS
from spawnlab.reducing.rewrites.program import ENTRY, Program, file_of, text_of, tree_of
from spawnlab.reducing.rewrites.scripts import scripts_for


def starts(
    project: Program, command: Sequence[str], test: str | None, tool: Path | None
) -> Iterator[Program]:
    """`tool` is the command's first word as a file, if that is a Python script outside the project."""
    script, arguments = _script(project, command)
    if test:
        for file, base, source in scripts_for(project, test):
            yield _with_entry(_flattened(project, base), source)
            yield _with_entry(_flattened(project, str(PurePosixPath(file).parent)), source)
    elif script:
        flat, beside = _flattened(project), _flattened(project, str(PurePosixPath(script).parent))
        source = _given(tree_of(project if script in project else flat, script), arguments)
        yield from (_with_entry(files, source) for files in (beside, flat))
    elif tool:
        yield _with_entry(_flattened(project), _given(tree_of({"": tool}, ""), command[1:]))
    words = ", ".join(
        ["sys.executable" if _is_python(command[0]) else repr(command[0]), *map(repr, command[1:])]
    )
    yield _with_entry(
        project,
        f"import subprocess\nimport sys\nif {MAIN_GUARD}:\n    sys.exit(subprocess.call([{words}]))\n",
    )


def _script(project: Program, command: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """The project's file that runs as __main__, and its arguments."""
    words = list(command[1:] if _is_python(command[0]) else command)
    while words and words[0] in ("-u", "-B", "-O", "-s"):
        del words[0]
    if words[:1] == ["-m"] and words[1:]:
        flat = _flattened(project)
        return file_of(flat, f"{words[1]}.__main__") or file_of(flat, words[1]), words[2:]
    name = PurePosixPath(words[0].replace("\\", "/")).as_posix() if words else ""
    return name if name in project and tree_of(project, name).body else None, words[1:]


def _is_python(word: str) -> bool:
    return Path(word).name.lower().startswith("python")


def _flattened(project: Program, *folders: str) -> Program:
    """With what is importable from its source folder, and from these, at the top too, where no installed copy wins."""
    files = dict(project)
    for folder in (*(name for name in SOURCE_FOLDERS if f"{name}/__init__.py" not in project), *folders):
        inside = {name: one for name, one in project.items() if name.startswith(f"{folder}/")}
        files |= {name.removeprefix(f"{folder}/"): one for name, one in inside.items()}
    return files


def _with_entry(files: Program, source: str) -> Program:
    return {**files, ENTRY: source}


def _given(tree: ast.Module, arguments: Sequence[str]) -> str:
    if arguments:
        at = max(
            (n + 1 for n, one in enumerate(tree.body) if getattr(one, "module", "") == "__future__"),
            default=0,
        )
        tree.body[at:at] = ast.parse(f"import sys\nsys.argv[1:] = {list(arguments)!r}").body
    return text_of(tree)
