"""Poetry's tables of requirements, which poetry-core turns into pip's."""

from __future__ import annotations

from spawnlab.project.requirements import normalised
from spawnlab.project.tables import Table


def requirements(dependencies: Table) -> list[str]:
    return [
        requirement(name, fields)
        for name in dependencies.data
        for fields in variants(dependencies, name)
        if name != "python" and not fields.data.get("optional")
    ]


def extras(tool: Table) -> dict[str, list[str]]:
    listed, dependencies = tool.table("extras"), tool.table("dependencies")
    return {
        extra: [
            requirement(name, fields)
            for name in dependencies.data
            if normalised(name) in map(normalised, listed.texts(extra))
            for fields in variants(dependencies, name)
        ]
        for extra in listed.data
    }


def required_python(dependencies: Table) -> str:
    if dependencies.text("python") in ("", "*"):
        return ""
    from poetry.core.constraints.version import parse_constraint
    from poetry.core.version.helpers import format_python_constraint

    try:
        return format_python_constraint(parse_constraint(dependencies.text("python")))
    except ValueError as error:
        raise dependencies.error("python", f"is wrong: {error}") from None


def variants(dependencies: Table, name: str) -> list[Table]:
    """Returns an entry's fields. It has several sets of them if it differs by platform."""
    value = dependencies.data[name]
    found = value if isinstance(value, list) else [value]
    if not all(isinstance(variant, str | dict) for variant in found):
        raise dependencies.error(name, "must be a version or a table")
    tables = [{"version": variant} if isinstance(variant, str) else variant for variant in found]
    return [Table(dependencies.file, fields, (*dependencies.path, name)) for fields in tables]


def requirement(name: str, fields: Table) -> str:
    from poetry.core.factory import Factory

    if path := fields.text("path"):  # it stays relative, so that it is built from a copy
        named = f"[{','.join(fields.texts('extras'))}]" if fields.texts("extras") else ""
        return f"{'' if path.startswith(('.', '/')) else './'}{path}{named}"
    try:
        return Factory.create_dependency(name, {"version": "*", **fields.data}).to_pep_508()
    except (ValueError, TypeError, AttributeError) as error:
        raise Table(fields.file, path=fields.path[:-1]).error(name, f"is wrong: {error}") from None
