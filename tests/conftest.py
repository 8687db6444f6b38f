import os
import sys

import pytest


@pytest.fixture(scope="session", autouse=True)
def own_cache_and_python(tmp_path_factory):
    """Tests leave the user's cache alone, and labs find the Python that has pytest."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GREENCHECK_CACHE", str(shared / "cache"))
        patch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
        yield
