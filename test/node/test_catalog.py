"""A reload that goes wrong leaves the missions on offer as they were."""

import gc
import shutil

import pytest

from bt_mission import Factory
from bt_mission.loading.library import Library
from bt_mission.node.catalog import MissionCatalog
from support.served_floor import serve  # noqa: F401

pytestmark = pytest.mark.dds


def write(folder, name):
    tree = f'<BehaviorTree ID="{name}"><AlwaysSuccess/></BehaviorTree>'
    (folder / f"{name}.xml").write_text(f'<root BTCPP_format="4">{tree}</root>')


@pytest.fixture
def catalog(serve, tmp_path):  # noqa: F811
    (tmp_path / "missions").mkdir()
    write(tmp_path / "missions", "First")
    paths = [str(tmp_path / "missions")]
    yield MissionCatalog(paths, Factory(), serve().connections, "", lambda: False)
    gc.unfreeze()


def test_an_error_in_the_reader_is_shown_until_a_reload_succeeds(catalog, tmp_path, monkeypatch):
    write(tmp_path / "missions", "Second")
    with monkeypatch.context() as patch:
        patch.setattr(Library, "read", lambda *_: 1 / 0)
        catalog.look_for_edits()
    assert catalog.names == ["First"] and "ZeroDivisionError" in catalog.problems[0]
    catalog.look_for_edits()
    assert catalog.names == ["First", "Second"] and catalog.problems == []


def test_a_folder_that_has_gone_costs_no_collections(catalog, tmp_path, monkeypatch):
    collections = []
    monkeypatch.setattr(gc, "collect", lambda: collections.append(None))
    shutil.rmtree(tmp_path / "missions")
    for _ in range(15):
        catalog.look_for_edits()
    assert catalog.names == ["First"] and catalog.problems and not collections
