"""Poetry's own spelling of requirements, turned into pip's."""

from __future__ import annotations

import re

from spawnlab.project.tables import Table

_CLAUSE = re.compile(r"(\^|~=?|[<>=!]=?)?\s*(\d[\w.*+!-]*)")


def requirements(dependencies: Table) -> list[str]:
    return [
        requirement(name, fields)
        for name in dependencies.data
        for fields in variants(dependencies, name)
        if name != "python" and not fields.data.get("optional")
    ]


def variants(dependencies: Table, name: str) -> list[Table]:
    """Returns an entry's fields. It has several sets of them if it differs by platform."""
    value = dependencies.data[name]
    found = value if isinstance(value, list) else [value]
    if not all(isinstance(variant, str | dict) for variant in found):
        raise dependencies.error(name, "must be a version or a table")
    tables = [{"version": variant} if isinstance(variant, str) else variant for variant in found]
    return [Table(dependencies.file, fields, (*dependencies.path, name)) for fields in tables]


def specifier(constraint: str) -> str:
    """pip has no `||`, so of several ranges the last counts, which is the newest."""
    return ",".join(_clause(*found) for found in _CLAUSE.findall(constraint.rpartition("|")[2]))


def requirement(name: str, fields: Table) -> str:
    extras = f"[{','.join(fields.texts('extras'))}]" if fields.texts("extras") else ""
    if path := fields.text("path"):
        return f"{'' if path.startswith(('.', '/')) else './'}{path}{extras}"
    source = specifier(fields.text("version"))
    if address := fields.text("git"):
        revision = fields.text("rev") or fields.text("tag") or fields.text("branch")
        source = f" @ git+{address}{revision and '@' + revision} "
    elif address := fields.text("url"):
        source = f" @ {address} "
    markers = [
        f'python_full_version {operator} "{version}"'
        for operator, version in _CLAUSE.findall(specifier(fields.text("python")))
    ]
    markers += [f'sys_platform == "{fields.text("platform")}"'] if "platform" in fields else []
    markers += [f"({fields.text('markers')})"] if "markers" in fields else []
    return f"{name}{extras}{source}{'; ' * bool(markers)}{' and '.join(markers)}".strip()


def _clause(operator: str, version: str) -> str:
    if operator not in ("^", "~"):
        return f"{'==' if operator in ('', '=') else operator}{version}"
    version = version.removesuffix(".*")
    numbers = [int(part) for part in re.split(r"[^\d.]", version)[0].split(".") if part]
    first_non_zero = next((index for index, number in enumerate(numbers) if number), len(numbers) - 1)
    raised = first_non_zero if operator == "^" else min(1, len(numbers) - 1)
    return f">={version},<{'.'.join(map(str, [*numbers[:raised], numbers[raised] + 1]))}"
