"""Poetry's own spelling of requirements, turned into pip's."""

from __future__ import annotations

import re

from spawnlab.project.tables import Table

_CLAUSE = re.compile(r"(\^|~=?|[<>=!]=?)?\s*(\d[\w.*+!-]*)")


def requirements(dependencies: Table) -> list[str]:
    found = []
    for name, value in dependencies.data.items():
        for variant in value if isinstance(value, list) else [value]:
            if not isinstance(variant, str | dict):
                raise dependencies.error(name, "must be a version or a table")
            fields = {"version": variant} if isinstance(variant, str) else variant
            # Outside its own index, a package's name may be a stranger's.
            if name != "python" and not fields.get("optional") and "source" not in fields:
                found.append(_requirement(name, Table(dependencies.file, fields, (*dependencies.path, name))))
    return found


def specifier(constraint: str) -> str:
    """pip has no `||`, so of several ranges the last counts, which is the newest."""
    return ",".join(_clause(*found) for found in _CLAUSE.findall(constraint.rpartition("|")[2]))


def _requirement(name: str, fields: Table) -> str:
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
