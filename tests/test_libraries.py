"""Library scenarios: their shape, the versions that cells record, and the run on the newest releases."""

import json
import zipfile
from dataclasses import replace

import pytest
from support import CATALOGUE, SPAWN, STARTS_A_CHILD, make_cell

from spawnlab.commands.report import report
from spawnlab.config.scenarios import load_scenarios
from spawnlab.diagnosis.signatures import signatures
from spawnlab.errors import InputError, UsageError
from spawnlab.model import Environment, Results
from spawnlab.results.store import write_results
from spawnlab.steps import expectations, planning
from spawnlab.steps.newest import unpinned

LINUX = Environment("local", "local", "linux", "3.12.1")


@pytest.fixture(scope="module")
def libraries():
    return load_scenarios(CATALOGUE / "libraries", signatures())


def load(tmp_path, text):
    (tmp_path / "one.yaml").write_text(f"title: t\n{text}\n")
    return load_scenarios(tmp_path, signatures())


def publish(folder, version):
    name = f"acme_kit-{version}"
    with zipfile.ZipFile(folder / f"{name}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(
            f"{name}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: Acme.Kit\nVersion: {version}\n"
        )
        wheel.writestr(
            f"{name}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr(f"{name}.dist-info/RECORD", "")


def test_each_is_tagged_cited_and_pinned(libraries):
    assert len({scenario.library for scenario in libraries} - {None}) >= 40
    for scenario in libraries:
        assert planning.LIBRARIES in scenario.tags and scenario.references, scenario.id
        for variant in scenario.variants:
            assert any(line.startswith(f"{scenario.library}==") for line in variant.packages.requirements)


def test_a_cell_has_the_pinned_release_or_the_newest(lab, tmp_path):
    for version in ("1.0", "1.10"):
        publish(tmp_path, version)
    lab.env |= {"SPAWNLAB_CACHE": str(tmp_path / "cache"), "UV_OFFLINE": "1", "UV_FIND_LINKS": str(tmp_path)}
    lab.scenario(STARTS_A_CHILD, library="ACME_kit", requires=["Acme.Kit==1.0"])
    assert lab("run", *SPAWN).cell()["packages"] == {"acme-kit": "1.0"}
    newest = lab("run", "--newest", *SPAWN).cell()
    assert newest["packages"] == {"acme-kit": "1.10"} and "--newest" in newest["rerun"]
    assert json.loads((lab.out / "results.json").read_bytes())["scenarios"][0]["library"] == "acme-kit"


def test_of_variants_that_differ_by_the_pin_the_latest_stays(libraries):
    chosen = planning.select(libraries, ["celery-prefork", "pytest-flask-live-server/fixed"])
    assert {
        variant.name + scenario.library: variant.packages.requirements
        for scenario, variant in unpinned(chosen)
    } == {
        "upgradedcelery": ("celery",),
        "fixedcelery": ("celery",),
        "fixedpytest-flask": ("pytest-flask", "flask==3.1.3", "pytest==9.2.0"),
    }


def test_lifting_keeps_extras_and_markers(tmp_path):
    text = "library: a\nrequires: ['a[b]>=1,<2; os_name == \"nt\"']\nvariants: {x: {source: pass}}"
    ((_, variant),) = unpinned(planning.select(load(tmp_path, text)))
    assert variant.packages.requirements == ('a[b]; os_name == "nt"',)


def test_a_release_is_not_lifted_out_of_a_closed_set(libraries):
    for scenario, variant in unpinned(planning.select(libraries, ["dpu-utils-prefetch"])):
        assert "no_deps" in expectations.why_unsupported(scenario, variant, LINUX, "spawn")


def test_newest_without_a_library_is_refused(tmp_path):
    with pytest.raises(UsageError, match="--tag libraries"):
        unpinned(planning.select(load(tmp_path, "variants: {x: {source: pass}}")))


def test_a_rule_with_a_reason_keeps_only_its_cells_from_running(lab):
    rule = {"when": {"start_method": "spawn"}, "outcome": "unsupported", "reason": "it does not load"}
    lab.scenario("raise SystemExit(1)", expect=[rule])
    run = lab("run", *SPAWN)
    assert (run.cell()["outcome"], run.cell()["reason"], run.status) == ("unsupported", "it does not load", 0)
    (scenario,) = load_scenarios(lab.folder / "scenarios", signatures())
    assert expectations.why_unsupported(scenario, scenario.variants[0], LINUX, "fork") is None


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("library: flask\nvariants: {x: {source: pass}}", r":2: the library 'flask' is not in 'requires'"),
        ("variants:\n  x:\n    source: pass\n    expect: [{reason: why}]", r":5: a 'reason' goes only with"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, problem):
    with pytest.raises(InputError, match=problem):
        load(tmp_path, text)


def test_the_summary_names_each_new_release_and_what_it_changed(tmp_path):
    old = [make_cell(name, packages={name: "1"}) for name in ("quiet", "same", "worse")]
    new = [
        replace(old[0], packages={"quiet": "<b>2"}),
        old[1],
        make_cell("worse", outcome="fail", packages={"worse": "2"}),
    ]
    for name, cells in (("old", old), ("new", new)):
        write_results(tmp_path / f"{name}.json", Results(tuple(cells)))
    summary = report([tmp_path / "new.json"], tmp_path / "old.json", None, tmp_path / "out").summary
    assert summary.endswith(
        "\n- worse 1 to 2: 1 cell changed (regression)\n- quiet 1 to &lt;b&gt;2: no cell changed\n"
    )
