"""What can be read from the workflows. `nox -s act` runs them."""

import json
from types import SimpleNamespace

import pytest
import yaml
from support import REPOSITORY

from spawnlab.commands import init

GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc"}}


def variables(node):
    if isinstance(node, dict):
        yield from node.get("env", ())
    for inner in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from variables(inner)


@pytest.mark.parametrize(
    "file",
    [
        ".github/workflows/matrix.yml",
        ".github/workflows/newest.yml",
        "src/spawnlab/commands/templates/workflow.yml",
        "runners/action/action.yml",
    ],
)
def test_every_variable_has_a_name_of_spawnlabs_own(file):
    names = set(variables(yaml.safe_load((REPOSITORY / file).read_bytes()))) - {"GH_TOKEN"}
    assert names and all(name.startswith("SPAWNLAB_") for name in names)


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        (None, ""),
        ({"url": "file:///src", "dir_info": {}}, ""),
        ({"url": "ssh://git@example.org/s", **GIT}, ""),
        ({"url": "https://me:secret@example.org/s", **GIT}, ""),
        ({"url": "https://example.org/s", **GIT}, "spawnlab @ git+https://example.org/s@abc"),
        (
            {"url": "https://example.org/s.zip", "archive_info": {"hashes": {"sha256": "12"}}},
            "spawnlab @ https://example.org/s.zip#sha256=12",
        ),
    ],
)
def test_init_installs_from_an_address_or_says_that_it_needs_one(tmp_path, monkeypatch, origin, source):
    installed = SimpleNamespace(read_text=lambda _: origin and json.dumps(origin))
    monkeypatch.setattr(init, "metadata", SimpleNamespace(distribution=lambda _: installed))
    notes = []
    init.init(tmp_path, notes.append)
    workflow = yaml.safe_load((tmp_path / ".github/workflows/spawnlab.yml").read_bytes())
    assert workflow["env"] == {"SPAWNLAB_SOURCE": source}
    assert (source or "stops until you set SPAWNLAB_SOURCE") in notes[-1]


def test_init_warns_of_an_earlier_workflow_that_installs_by_name(lab):
    lab.write(".github/workflows/spawnlab.yml", 'env:\n  SPAWNLAB: "spawnlab==0.1.0"\n')
    notes = []
    init.init(lab.folder, notes.append)
    assert "anyone could take" in notes[-1]
