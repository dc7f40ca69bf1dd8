"""The files that users are given: those of the repository, and those of a new package."""

from pathlib import Path

import pytest

from support.tree_files import command

REPOSITORY = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def new_package(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("new"))
        assert command("new", "schema_sample").code == 0
        return Path("schema_sample").absolute()


@pytest.fixture
def shipped_files(new_package, monkeypatch):
    monkeypatch.syspath_prepend(new_package)
    folders = [
        new_package,
        *(REPOSITORY / n for n in ("config", "examples", "docs")),
    ]
    return lambda pattern: sorted(path for folder in folders for path in folder.rglob(pattern))
