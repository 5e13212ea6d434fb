import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import IMAGE, Lab, require

from spawnlab.errors import UnavailableError

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Tests that get one of these, as a fixture or as a parameter, need more than this Python.
OTHER_ENVIRONMENTS = {"engine", "docker", "wine", "browser", "catalogue_run", "3.6", "3.14"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        parameters = item.callspec.id.split("-") if hasattr(item, "callspec") else []
        if not OTHER_ENVIRONMENTS.isdisjoint([*item.fixturenames, *parameters]):
            item.add_marker("lengthy")


@pytest.fixture
def lab(tmp_path):
    # Short, so that the guest accepts it, and its own, so that leftovers show.
    temporary = Path(tempfile.mkdtemp(prefix="t", dir=None if os.name == "nt" else "/tmp"))
    made = Lab(tmp_path / "project", temporary)
    yield made
    for process in made.processes():
        process.kill()
    shutil.rmtree(temporary, ignore_errors=True)


@pytest.fixture(scope="session")
def engine():
    from spawnlab.runners.container import connect

    try:
        api = connect()
    except UnavailableError as error:
        require(False, str(error))
    require(api.images(IMAGE), f"the image {IMAGE} is missing; run runners/make-test-image.sh")
    return api


@pytest.fixture(scope="session")
def docker(engine):
    return f"docker:{IMAGE}"


@pytest.fixture(scope="session")
def wine():
    from spawnlab.runners.wine import find_wine

    try:
        find_wine()
    except UnavailableError as error:
        require(False, str(error))
    return "wine:3.12"


@pytest.fixture(params=["local", "docker", "wine"])
def environment(request):
    return "local" if request.param == "local" else request.getfixturevalue(request.param)
