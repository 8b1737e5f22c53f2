"""The installer, with a stand-in for rattler that always does what the real one sometimes does: crash at exit."""

import pytest

from helpers import put, step
from hushvote import installation, tools

RATTLER = """
import atexit, os
from unittest.mock import Mock

atexit.register(os.abort)
Gateway = VirtualPackage = Mock()

async def solve(*_, **__):
    if os.environ["OFFLINE"]:
        raise RuntimeError("no network")

async def install(records, prefix, **_):
    (prefix / "bin").mkdir(parents=True)
    for program in {programs}:
        (prefix / "bin" / program).touch(0o755)
"""


@pytest.fixture
def install(tmp_path):
    put(tmp_path / "rattler.py", RATTLER.format(programs=installation.REQUIRED))
    environment = {"PYTHONPATH": str(tmp_path), "HUSHVOTE_CACHE": str(tmp_path / "cache"), "KALDI_ROOT": ""}
    return lambda *, online: step("install_tools", env=environment | {"OFFLINE": "" if online else "1"}, ok=online)


def test_a_first_installation_ends_well_and_is_not_repeated(install, tmp_path):
    assert install(online=True).stderr.count("Installing") == 2
    assert (tmp_path / "cache" / tools.KALDI / "bin/gmm-est").exists()
    assert not install(online=True).stderr


def test_a_failed_installation_names_the_cause_and_is_tried_again(install):
    failed = install(online=False)
    assert failed.returncode == 1
    assert "from conda-forge: no network" in failed.stderr
    assert install(online=True).stderr.count("Installing") == 2
