"""Leaves an attribute out of what is pickled of an object, and makes it again in the child."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.hand_offs import PROCESS_ATTRIBUTES
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.resources import resource
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources

_COPYING = "state = self.__dict__.copy()"
_RESTORING = "self.__dict__.update(state)"
_OWN_PICKLING = {"__reduce__", "__reduce_ex__", "__slots__", "__getnewargs__"}
_CONSTRUCTORS = ("__init__", "__post_init__")
_HANDLE = re.compile(r"\w*(Process|Thread|Pool|ProcessPoolExecutor|Manager|Popen)")
_CONTAINER = re.compile(r"\w*([Dd]ict|[Ll]ist|[Ss]et|[Tt]uple|deque|Counter|Error|Exception)")
_INSIDE_A_HANDLE = re.compile(r"\._(popen|config|started|stderr|invoke_excepthook|tstate_lock|handle)\b")


@dataclass
class _Lines:
    """What the two methods get."""

    leaving: list[str]
    restoring: list[str] = field(default_factory=list)
    caveat: str | None = None


def leave_out(problem: Problem, sources: Sources) -> Iterator[Repair]:
    """The attribute nearest to the culprit is tried first, since least is lost with it."""
    if problem.culprit is None:
        return
    path = re.sub(r"\[[^\[\]]*\]", "[]", problem.culprit.path)
    for found in reversed(list(re.finditer(r"\.(\w+)", path))):
        stored, below = found[1], path[found.end() :]
        attribute = re.sub(r"^_[A-Za-z]\w*?(?=__\w)", "", stored)
        for source in sources.mentioning(attribute):
            for kind in source.all(cst.ClassDef):
                is_private = stored != attribute
                if not is_private or stored == f"_{kind.name.value.lstrip('_')}{attribute}":
                    yield from _left_out(Edit(source), sources, kind, attribute, stored, below)


def _left_out(
    edit: Edit, sources: Sources, kind: cst.ClassDef, attribute: str, stored: str, below: str
) -> Iterator[Repair]:
    source = edit.source
    values = [value for value in _assigned(source, kind, attribute) if syntax.text(value) != "None"]
    key = _quoted(source, stored)
    if (
        not values
        or not _has_plain_state(source, kind)
        or key in syntax.text(syntax.method(kind, "__getstate__") or kind.name)
    ):
        return
    holds_handles = any(
        _HANDLE.fullmatch(syntax.last_name(one)) for one in values if isinstance(one, cst.Call)
    )
    is_a_resource = any(resource(source, sources, value) for value in values)
    if (holds_handles and not is_a_resource) or _INSIDE_A_HANDLE.search(below):
        lines: _Lines | None = _Lines([f"state.pop({key}, None)  # only the parent can use it"])
    else:
        lines = _made_again(edit, sources, kind, attribute, key, values[0]) if len(values) == 1 else None
    if lines and _add_methods(edit, kind, lines) and _keeps_copying(edit, sources, kind):
        again = ", and make it again in the child" if lines.restoring else ""
        yield edit.repair(f"leave {attribute} out of a pickled {kind.name.value}{again}", lines.caveat)


def _assigned(source: Source, kind: cst.ClassDef, attribute: str) -> list[cst.BaseExpression]:
    """What its methods assign to the attribute, or a dataclass's field makes it from."""
    targets = [one for one in syntax.walk(kind) if isinstance(one, cst.Attribute | cst.Name)]
    values = [source.assigned(one) for one in targets if syntax.text(one) == f"self.{attribute}"]
    fields = [
        source.assigned(one) for one in targets if syntax.text(one) == attribute and source.owner(one) is kind
    ]
    values += [one for one in fields if syntax.last_name(one) == "field"]
    return [value for value in values if value and source.enclosing(value, cst.ClassDef) is kind]


def _has_plain_state(source: Source, kind: cst.ClassDef) -> bool:
    bases = [one for base in kind.bases if isinstance(one := source.definition(base.value), cst.ClassDef)]
    inherits = any(syntax.method(one, "__getstate__") or not _has_plain_state(source, one) for one in bases)
    return not inherits and _OWN_PICKLING.isdisjoint(syntax.words_in(kind))


def _made_again(
    edit: Edit, sources: Sources, kind: cst.ClassDef, attribute: str, key: str, made: cst.BaseExpression
) -> _Lines | None:
    source, own = edit.source, f"self.{attribute}"
    constructor = source.owner(made)
    if constructor is kind and isinstance(made, cst.Call):
        factory = syntax.argument(made, "default_factory", -1)
        is_a_lock = factory and re.fullmatch(r"threading\.R?Lock", source.dotted(factory))
        return (
            _Lines([f"del state[{key}]"], [f"{own} = {syntax.text(factory)}()"])
            if factory and is_a_lock
            else None
        )
    if isinstance(made, cst.Call) and (lines := _by_its_contents(source, made, own, key)):
        return lines
    found = resource(source, sources, made)
    if not (found and isinstance(constructor, cst.FunctionDef)):
        return source.refuse(made, f"it is not known that {attribute} can be made a second time") or None
    if constructor.name.value not in _CONSTRUCTORS:
        return _on_demand(source, kind, constructor, own, key, found.caveat(attribute))
    opening = _opening_around(source, made)
    if source.parent(source.statement(opening or made)) is not constructor.body:
        return source.refuse(made, f"{attribute} is made only under some condition") or None
    has_no_state = found.kind == "reader" or source.dotted(made).startswith("sqlite3")
    settings = _settings(source, constructor, made, own, has_no_state)
    if settings is None:
        return source.refuse(made, f"what the constructor goes on to do to {attribute} would be lost") or None
    parts: list[cst.CSTNode] = [opening or found.again, *settings]
    needed = (use.value for part in (opening or made, *settings) for use in source.captured(part))
    for name in dict.fromkeys(needed):
        if opening and any(source.is_inside(one, opening) for one in source.bindings_of(name, made)):
            continue
        kept = "self" if name == "self" else _kept(edit, kind, constructor, name, opening or made)
        if kept is None:
            return None
        parts = [syntax.renamed(part, name, kept) for part in parts]
    making = syntax.text(parts[0]).strip() if opening else f"{own} = {syntax.text(parts[0])}"
    lines = _Lines([f"del state[{key}]"], [making], found.caveat(attribute))
    if found.kind == "generator":  # one that has begun cannot be made again, and fails to pickle as before
        is_unused = f"{edit.imported('inspect.getgeneratorstate')}({own}) == {_quoted(source, 'GEN_CREATED')}"
        lines.leaving = [f"if {is_unused}:\n    del state[{key}]"]
    lines.restoring += [syntax.text(part).rstrip("; ") for part in parts[1:]]
    if found.is_read:
        lines.leaving = [f"state[{key}] = {own}.tell()"]
        lines.restoring.append(f"{own}.seek(state[{key}])")
    return lines


def _opening_around(source: Source, made: cst.BaseExpression) -> cst.With | None:
    """Returns the `with open(...)` that holds nothing but its assignment, as is usual for an mmap."""
    block = source.parent(source.parent(source.statement(made)))
    if not (isinstance(block, cst.With) and len(block.body.body) == len(block.items) == 1):
        return None
    call = block.items[0].item
    is_only_read = (
        isinstance(call, cst.Call) and syntax.string_value(syntax.argument(call, "mode", 1)) == "rb"
    )
    return block if is_only_read and source.dotted(call) == "open" else None


def _by_its_contents(source: Source, made: cst.Call, own: str, key: str) -> _Lines | None:
    """What it holds can cross, though it cannot itself."""
    maker, spelt, saved = source.dotted(made.func), syntax.text(made.func), f"state[{key}]"
    if maker == "ctypes.pointer" and len(made.args) == 1:
        if syntax.text(made.args[0].value).startswith("self."):
            return _Lines([f"del {saved}"], [f"{own} = {syntax.text(made)}"])
        return _Lines([f"{saved} = {own}.contents"], [f"{own} = {spelt}({saved})"])
    if maker == "threading.Event":
        return _Lines(
            [f"{saved} = {own}.is_set()"],
            [f"{own} = {spelt}()", f"if {saved}:\n    {own}.set()"],
            f"as after a fork, a child has a copy of {own}, and does not see the parent set it later",
        )
    if re.fullmatch(r"queue\.(Lifo|Priority)?Queue", maker):
        return _Lines(
            [f"{saved} = ({own}.maxsize, list({own}.queue))"],
            [
                f"maxsize, items = {saved}",
                f"{own} = {spelt}(maxsize)",
                f"for item in items:\n    {own}.put(item)",
            ],
        )
    return None


def _on_demand(
    source: Source, kind: cst.ClassDef, maker: cst.FunctionDef, own: str, key: str, caveat: str | None
) -> _Lines | None:
    """The class makes it whenever it is None."""
    tests = [syntax.text(one.test) for one in syntax.walk(maker) if isinstance(one, cst.If)]
    is_lazy = f"{own} is None" in tests or f"not {own}" in tests
    opens_a_file = "open(" in syntax.text(maker)
    return _Lines([f"state[{key}] = None"], caveat=caveat) if is_lazy and not opens_a_file else None


def _settings(
    source: Source, constructor: cst.FunctionDef, made: cst.BaseExpression, own: str, has_no_state: bool
) -> list[cst.CSTNode] | None:
    """The constructor's further lines that set it up. None if it is also used in a way that would be lost."""
    settings: list[cst.CSTNode] = []
    for use in (
        one for one in syntax.walk(constructor) if isinstance(one, cst.Attribute) and syntax.text(one) == own
    ):
        statement = source.statement(use)
        part = syntax.only_part(statement)
        if source.is_inside(made, statement):
            continue
        code = syntax.text(part) if part else ""
        is_setting = re.match(
            rf"{re.escape(own)}\.([\w.]+(\[.*\])? = |(\w+\.update|set\w*|mount|create_\w+)\()", code
        )
        if part and (is_setting or "pragma" in code.lower()) and source.parent(statement) is constructor.body:
            settings.append(part)
        elif is_setting or "pragma" in code.lower() or source.enclosing(use, cst.If):
            return None  # it is done only for some objects
        elif not (code.startswith(f"{own}.write(") or has_no_state):
            return None
    return settings


def _kept(
    edit: Edit, kind: cst.ClassDef, constructor: cst.FunctionDef, name: str, user: cst.CSTNode
) -> str | None:
    """The attribute that holds a variable of the constructor. One is added if there is none."""
    source = edit.source
    if len(source.bindings_of(name, user)) != 1:
        return None
    for part in filter(None, map(syntax.only_part, syntax.body_of(constructor))):
        if isinstance(part, cst.Assign) and syntax.text(part.value) == name:
            target = syntax.text(part.targets[0].target)
            if re.fullmatch(r"self\.\w+", target) and len(_assigned(source, kind, target[5:])) == 1:
                return target
    attribute = f"self.{source.unused('_' + name.lstrip('_'), source.words | PROCESS_ATTRIBUTES)}"
    edit.put_after(source.statement(user), *syntax.statements(f"{attribute} = {name}"))
    return attribute


def _add_methods(edit: Edit, kind: cst.ClassDef, lines: _Lines) -> bool:
    """Methods that are there already are added to, if they have the usual shape."""
    getter, setter = syntax.method(kind, "__getstate__"), syntax.method(kind, "__setstate__")
    if getter and not (_COPYING in _lines_of(getter) and _lines_of(getter)[-1] == "return state"):
        return False
    if setter and not (getter and _RESTORING in _lines_of(setter)):
        return False
    if not isinstance(kind.body, cst.IndentedBlock):
        return False
    last, gap = getter or syntax.body_of(kind)[-1], min(1, edit.gap)
    if getter:
        edit.put_before(syntax.body_of(getter)[-1], *syntax.statements("\n".join(lines.leaving)))
    else:
        edit.put_after(
            last,
            syntax.spaced(_defined("__getstate__(self)", [_COPYING, *lines.leaving, "return state"]), gap),
        )
    if setter:
        edit.put_after(syntax.body_of(setter)[-1], *syntax.statements("\n".join(lines.restoring)))
    elif lines.restoring:
        edit.put_after(
            last, syntax.spaced(_defined("__setstate__(self, state)", [_RESTORING, *lines.restoring]), gap)
        )
    return True


def _keeps_copying(edit: Edit, sources: Sources, kind: cst.ClassDef) -> bool:
    """`copy.copy` goes through `__getstate__` too. So a class that anything may copy gets a `__copy__`."""
    source, name = edit.source, kind.name.value
    is_copied = any(
        file.dotted(one) == "copy.copy"
        for file in sources.mentioning("copy")
        for one in (*file.all(cst.Attribute), *file.variables(file.module))
        if syntax.last_name(one) == "copy"
    )
    if syntax.method(kind, "__copy__") or not (is_copied or not sources.is_a_program(source)):
        return True
    if syntax.method(kind, "__getstate__") or any(
        _CONTAINER.fullmatch(syntax.last_name(one.value)) for one in kind.bases
    ):
        return source.refuse(kind, f"copy.copy of a {name} would change") if is_copied else True
    body = [
        "duplicate = type(self).__new__(type(self))",
        "duplicate.__dict__.update(self.__dict__)",
        "return duplicate",
    ]
    edit.put_after(
        syntax.body_of(kind)[-1], syntax.spaced(_defined("__copy__(self)", body), min(1, edit.gap))
    )
    return True


def _lines_of(method: cst.FunctionDef) -> list[str]:
    return [syntax.text(one).strip() for one in syntax.body_of(method)]


def _defined(header: str, body: Sequence[str]) -> syntax.Statement:
    return syntax.function(header, syntax.statements("\n".join(body)))


def _quoted(source: Source, word: str) -> str:
    return f"{source.quote}{word}{source.quote}"


def stop_recursion(problem: Problem, sources: Sources) -> Iterator[Repair]:
    """Pickle asks an empty object for `__setstate__`, and a `__getattr__` that reads an attribute never ends."""
    place = problem.finding.location
    source = sources.at(place)
    if not (
        source
        and place
        and place.function == "__getattr__"
        and problem.finding.error_type == "RecursionError"
    ):
        return
    statement = source.statement_at(place.line)
    kind = source.enclosing(statement, cst.ClassDef) if statement else None
    if kind and _has_plain_state(source, kind) and not syntax.method(kind, "__setstate__"):
        edit, method = Edit(source), _defined("__setstate__(self, state)", [_RESTORING])
        edit.put_after(syntax.body_of(kind)[-1], syntax.spaced(method, min(1, edit.gap)))
        yield edit.repair(
            f"give {kind.name.value} a __setstate__, so that pickle does not ask __getattr__ for one"
        )
