"""The report page: one file, whose tables are plain HTML and whose details are drawn from embedded JSON."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from spawnlab.model import CHECK, Results
from spawnlab.reporting import check_page, matrix_page, wording
from spawnlab.reporting.headline import headline, is_check
from spawnlab.reporting.page_data import MEANINGS
from spawnlab.results.compare import Change
from spawnlab.text import printable

_PAGE = Path(__file__).parent / "page"
_MAX_LISTED = 200


def render(
    results: Results,
    changes: Sequence[Change] | None = None,
    compiled: Path | None = None,
    has_badges: bool = False,
) -> str:
    """Compiling the templates takes longer than most pages do, so they can be kept in the folder `compiled`.

    `has_badges` says that the files for libraries and projects, such as badges, are written beside the page.
    """
    import jinja2

    from spawnlab.reporting.compiled_templates import CompiledTemplates

    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        bytecode_cache=CompiledTemplates(str(compiled)) if compiled else None,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    jinja.globals.update(wording=wording, meanings=MEANINGS, most=_MAX_LISTED, verbatim=_verbatim)
    # A check that is interrupted early has no cell.
    if is_check(results.cells) or (not results.cells and [one.id for one in results.scenarios] == [CHECK[0]]):
        template, context = "check.html", check_page.context(results, _MAX_LISTED)
    else:
        template, context = "matrix.html", matrix_page.context(results, changes or ())
    return jinja.get_template(template).render(
        context,
        results=results,
        changes=changes,
        has_badges=has_badges,
        headline=re.split(r"(?<=\.) (?=Another|Of )", headline(results)),
    )


def _verbatim(*names: str) -> str:
    return "\n".join((_PAGE / name).read_text(encoding="utf-8") for name in names)
