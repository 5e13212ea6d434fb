"""Has each child run a few lines before its work, with values from its parent."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import libcst as cst

from spawnlab.fixing.rewrites import flow, syntax
from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.hand_offs import PROCESS_ATTRIBUTES, HandOff, hand_offs_behind, run_by
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.model import Location

_MOST_SITES = 3


@dataclass
class Setup:
    """It is written in the names of the file that starts the children."""

    edit: Edit
    site: cst.CSTNode  # where the parent's values are taken
    taken: set[str]  # the names that a parameter may not have
    summary: str = ""
    caveat: str | None = None
    values: dict[str, str] = field(default_factory=dict)  # the parent's expression for each parameter
    lines: list[str] = field(default_factory=list)
    assigns: list[str] = field(default_factory=list)  # globals
    handed: dict[str, str] = field(
        default_factory=dict
    )  # the parameters that only restore a global, by its name

    def parameter(self, wish: str, value: str) -> str:
        taken = self.taken | set(self.values) | set(self.assigns)
        name = self.edit.source.unused(f"parent_{wish}" if wish in taken else wish, taken)
        self.values[name] = value
        return name

    def hand(self, target: str) -> None:
        """The child assigns to a global, or to an attribute, what the parent has there."""
        if target.isidentifier():
            self.assigns.append(target)
        name = self.parameter(syntax.snake_case(target.rpartition(".")[2]) or "value", target)
        self.lines.append(f"{target} = {name}")
        self.handed.update({target: name} if target.isidentifier() else {})

    def add_from_parent(self, originals: Sequence[cst.CSTNode], lines: Sequence[cst.CSTNode]) -> bool:
        """Lines made from the parent's own code. The variables that they need must be at hand at the site."""
        source = self.edit.source
        needed = [
            use
            for original in originals
            for use in source.captured(original)
            if not all(any(source.is_inside(one, own) for own in originals) for one in source.bindings(use))
        ]
        if any(source.home(use.value, use) is not source.home(use.value, self.site) for use in needed):
            return False
        for name in dict.fromkeys(use.value for use in needed):
            self.taken.discard(name)
            parameter = self.parameter(name, name)
            lines = [syntax.renamed(line, name, parameter) for line in lines]
        self.lines += [syntax.text(line).rstrip() for line in lines]
        return True

    def statements(self) -> list[syntax.Statement]:
        declaration = [f"global {', '.join(self.assigns)}"] if self.assigns else []
        return syntax.statements("\n".join([*declaration, *self.lines]))


# Fills a Setup in, or says that it cannot.
Writer = Callable[[Setup], bool]


def set_up_workers(
    problem: Problem, sources: Sources, write: Writer, concerns: Sequence[str]
) -> Iterator[Repair]:
    """`concerns` are names that the children's code uses, which tell their start site from its neighbours."""
    hand_offs = hand_offs_behind(problem, sources)
    hand_offs = [one for one in hand_offs if _may_reach(one, concerns)] or hand_offs
    if hand_offs and problem.place and hand_offs[0].source.covers(hand_offs[0].call, problem.place.line):
        repairs = [at_hand_off(hand_offs[0], sources, write)]
    else:
        repairs = [
            in_subclass(*one, write) for one in islice(process_classes(problem.sites, sources, concerns), 1)
        ]
        repairs += [at_hand_off(one, sources, write) for one in hand_offs[:_MOST_SITES]]
    yield from filter(None, repairs)


def _may_reach(hand_off: HandOff, names: Sequence[str]) -> bool:
    function = hand_off.source.definition(hand_off.function)
    return hand_off.is_pool or function is None or _mentions(hand_off.source, function, names)


def _mentions(source: Source, start: cst.CSTNode, names: Sequence[str]) -> bool:
    """Itself, or through the definitions of this file that it names."""
    reached = [start]
    for node in reached:
        if not names or not syntax.words_in(node).isdisjoint(names):
            return True
        named = filter(None, map(source.definition, source.variables(node)))
        reached.extend(one for one in dict.fromkeys(named) if one not in reached)
    return False


def at_hand_off(hand_off: HandOff, sources: Sources, write: Writer) -> Repair | None:
    source = hand_off.source
    function = source.definition(hand_off.function)
    is_plain = (
        isinstance(function, cst.FunctionDef) and source.runs_at_import(function) and not function.decorators
    )
    own = function if isinstance(function, cst.FunctionDef) and is_plain else None
    taken = {one.value for one in source.variables(source.module) if source.home(one.value, one) is None}
    setup = Setup(Edit(source), hand_off.call, taken | (syntax.words_in(own) if own else set()))
    if (
        not write(setup)
        or not _means_the_same(source, setup, hand_off.call)
        or (own and _has_done(own, setup))
        or not _can_be_taken(setup, hand_off)
    ):
        return None
    users = _only_hand_offs(source, own, hand_off) if own else []
    may_change = own and (not setup.values or sources.is_internal(source, own.name.value))
    has_same_values = all(
        one.call is hand_off.call or (_means_the_same(source, setup, one.call) and _can_be_taken(setup, one))
        for one in users
    )
    are_all_set = not setup.values or all(
        source.owner(one.call) is source.owner(hand_off.call) for one in users
    )
    if (
        own
        and users
        and may_change
        and has_same_values
        and are_all_set
        and not _would_hide(source, own, setup)
    ):
        how = _extend(own, setup, is_the_work=not hand_off.is_pool)
        for one in users:
            one.rewrite(setup.edit, first=list(setup.values.values()))
    else:
        how = _wrap(hand_off, setup, own)
    return setup.edit.repair(f"{setup.summary}, {how}", setup.caveat)


def _can_be_taken(setup: Setup, hand_off: HandOff) -> bool:
    paths = [value for value in setup.values.values() if syntax.is_path(cst.parse_expression(value))]
    return all(flow.can_be_taken(hand_off.source, path, hand_off.call, hand_off) for path in paths)


def _means_the_same(source: Source, setup: Setup, site: cst.CSTNode) -> bool:
    """No local variable at the site hides a global that is to be handed over."""
    roots = [
        value.partition(".")[0] for value in setup.values.values() if f"{value} = " in "\n".join(setup.lines)
    ]
    is_elsewhere = source.owner(site) is not source.owner(setup.site)
    words = [word for value in setup.values.values() for word in syntax.words_in(cst.parse_expression(value))]
    return not any(source.home(name, site) for name in (words if is_elsewhere else roots))


def _has_done(function: cst.FunctionDef, setup: Setup) -> bool:
    """Whether an earlier repair has written the same, to no avail."""
    written = [syntax.text(one).strip() for one in syntax.body_of(function)]
    names = {one.name.value for one in syntax.parameters(function)}
    handed = {line.partition(" = ")[0] for line in written if line.partition(" = ")[2] in names}
    return all(line in written or line.partition(" = ")[0] in handed for line in setup.lines)


def _only_hand_offs(source: Source, function: cst.FunctionDef, like: HandOff) -> list[HandOff]:
    """All that use it, or none if anything else does."""
    users = [run_by(source, one) for one in source.uses(function.name.value)]
    alike = [one for one in users if one and not one.is_thread and one.is_pool == like.is_pool]
    return alike if len(alike) == len(users) else []


def _would_hide(source: Source, function: cst.FunctionDef, setup: Setup) -> bool:
    words = {word for line in setup.statements() for word in syntax.words_in(line)} - set(setup.values)
    return any(source.home(word, function.body) is function for word in words)


def _extend(function: cst.FunctionDef, setup: Setup, is_the_work: bool) -> str:
    edit, source = setup.edit, setup.edit.source
    declared = {
        item.name.value for one in syntax.walk(function) if isinstance(one, cst.Global) for item in one.names
    }
    for name, parameter in setup.handed.items() if is_the_work else ():
        # What only this function reads need not be a global in the child at all.
        uses = [one for one in source.uses(name) if source.owner(one) is not source.module]
        inside = [one for one in uses if source.is_inside(one, function.body)]
        others = [one for one in uses if one not in inside and not _is_in_parent(source, one, setup.site)]
        if inside and not others and name not in declared:
            setup.assigns.remove(name)
            setup.lines.remove(f"{name} = {parameter}")
            own = name if parameter == f"parent_{name}" else parameter
            setup.values = {own if key == parameter else key: value for key, value in setup.values.items()}
            for use in inside:
                edit.replace(use, own)
    setup.assigns = [name for name in setup.assigns if name not in declared]
    first = setup.statements()
    edit.change(
        function, lambda one: syntax.with_parameters(syntax.beginning_with(one, first), list(setup.values))
    )
    return f"{'in' if setup.lines else 'as an argument of'} {function.name.value}"


def _is_in_parent(source: Source, node: cst.CSTNode, site: cst.CSTNode) -> bool:
    return source.owner(node) is source.owner(site)


def _wrap(hand_off: HandOff, setup: Setup, own: cst.FunctionDef | None) -> str:
    """A new function does the setup, and then calls the one that the children had."""
    source, old = hand_off.source, hand_off.function
    values, last = dict(setup.values), []
    rest = ["*args"] * bool(hand_off.arguments) + ["**kwargs"] * bool(hand_off.argument("kwargs"))
    if old is not None:
        callee = syntax.text(old)
        if not syntax.is_path(old) or source.captured(old):
            callee = source.unused("initializer" if hand_off.is_pool else "target", {*values, *setup.taken})
            values[callee] = syntax.text(old)
        call = f"{callee}({', '.join(rest)})"
        may_be_none = hand_off.is_pool and own is None
        last = syntax.statements(f"if {callee} is not None:\n    {call}" if may_be_none else call)
    wish = hand_off.wrapper_name
    header = f"_({', '.join([*values, *(rest if old else ())])})"
    definition = syntax.function(header, [*setup.statements(), *last])
    name = _same_definition(source, definition, hand_off.call)
    if name is None:
        name = source.helper_name(wish)
        setup.edit.define(hand_off.call, definition.with_changes(name=cst.Name(name)))
    hand_off.rewrite(setup.edit, name, list(values.values()), replaces_all=old is None)
    return f"through the {'initializer' if hand_off.is_pool else 'target'} {name}"


def _same_definition(source: Source, definition: syntax.Statement, user: cst.CSTNode) -> str | None:
    for one in source.module.body:
        if isinstance(one, cst.FunctionDef) and source.line(one) < source.line(user):  # noqa: SIM102
            if syntax.text(one.with_changes(name=cst.Name("_"), leading_lines=())) == syntax.text(definition):
                return one.name.value
    return None


def process_classes(
    sites: Sequence[Location], sources: Sources, concerns: Sequence[str]
) -> Iterator[tuple[Source, cst.ClassDef]]:
    """The subclasses of Process that a site has made."""
    names = dict.fromkeys(map(syntax.last_name, sources.calls_at(sites)))
    for name in filter(None, names):
        lineage = _lineage(sources, name)
        bases = (syntax.last_name(base.value) for _, kind in lineage for base in kind.bases)
        if any(base.endswith("Process") for base in bases) and any(
            _mentions(*one, concerns) for one in lineage
        ):
            yield from sorted(lineage, key=lambda one: syntax.method(one[1], "run") is None)


def _lineage(sources: Sources, name: str) -> list[tuple[Source, cst.ClassDef]]:
    """Returns the own classes of that name, and their own bases."""
    names, found = [name], []
    for wanted in names:
        for source in sources.mentioning(wanted):
            for kind in (one for one in source.all(cst.ClassDef) if one.name.value == wanted):
                found.append((source, kind))
                names += {syntax.last_name(base.value) for base in kind.bases} - {"", *names}
    return found


def in_subclass(source: Source, kind: cst.ClassDef, write: Writer) -> Repair | None:
    """The values are taken in `start`, which is when a fork would copy them."""
    methods = {one.name.value: one for one in syntax.body_of(kind) if isinstance(one, cst.FunctionDef)}
    run, start, edit = methods.get("run"), methods.get("start"), Edit(source)
    if run is None or any(
        [one.name.value for one in syntax.parameters(f)][:1] != ["self"] for f in (run, start or run)
    ):
        return None
    taken = syntax.words_in(kind) | PROCESS_ATTRIBUTES
    setup = Setup(edit, run.body, {spelt for word in taken for spelt in (word, word.lstrip("_"))})
    if not write(setup) or _would_hide(source, run, setup):
        return None
    if (
        start
        and all(f"= {value}\n" in syntax.text(start) for value in setup.values.values())
        and setup.values
    ):
        return None
    if not setup.values and _has_done(run, setup):
        return None
    first = setup.statements()
    for name in setup.values:
        first = [syntax.renamed(one, name, f"self._{name}") for one in first]
    edit.change(run, lambda one: syntax.beginning_with(one, first))
    taking = syntax.statements("\n".join(f"self._{name} = {value}" for name, value in setup.values.items()))
    if start:
        edit.change(start, lambda one: syntax.beginning_with(one, taking))
    elif taking:
        new = syntax.function("start(self)", [*taking, *syntax.statements("super().start()")])
        edit.put_after(run, syntax.spaced(new, min(1, edit.gap)))
    return edit.repair(f"{setup.summary}, in {kind.name.value}.run", setup.caveat)
