"""A plugin's own section of the configuration."""

import re
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

import pytest

from bt_mission import Factory, Status, TickError, Tree
from bt_mission.config.general import Config
from bt_mission.config.skills import BatterySettings
from bt_mission.engine.errors import ConfigError
from bt_mission.factory import read_config
from bt_mission.testing import DryRun
from support.tree_files import command, document

MANUAL = (Path(__file__).parents[2] / "docs/reference/configuration.md").read_text()
Side = Enum("Side", "left right")


@dataclass(frozen=True)
class Blade:
    teeth: int
    side: Side = Side.left


@dataclass(frozen=True)
class Saw:
    blades: tuple[Blade, ...] = ()
    speeds: dict[str, float] = field(default_factory=dict)
    label: str | None = None

    def __post_init__(self):
        if len(self.blades) > 2:
            raise ValueError("it holds two blades at most")


@pytest.fixture
def mower(tmp_path, monkeypatch):
    """The manual's plugin. Gives a function that runs a command with a configuration."""
    monkeypatch.chdir(tmp_path)
    Path("mower.py").write_text(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1])
    Path("tree.xml").write_text(document("<Mow/>"))

    def run(name, config, *options):
        Path("c.yaml").write_text(config)
        return command(name, "tree.xml", "--config", "c.yaml", *options)

    return run


def test_a_leaf_gets_its_section_however_the_plugin_is_named(mower, tmp_path, monkeypatch):
    section = "mower: {height: 0.03}\n"
    assert "stripes at 0.03 m" in mower("dry-run", section + "plugins: [mower.py]").out
    assert "stripes at 0.03 m" in mower("dry-run", section, "--plugin", "mower.py").out
    assert "stripes at 0.05 m" in mower("dry-run", "", "--plugin", "mower.py").out
    Path("mower-1.dist-info").mkdir()
    Path("mower-1.dist-info/METADATA").write_text("Name: mower\nVersion: 1\n")
    Path("mower-1.dist-info/entry_points.txt").write_text("[bt_mission.plugins]\nm = mower\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "stripes at 0.03 m" in mower("dry-run", section).out


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("mower:\n  hight: 1", "c.yaml:2: unknown key 'hight' in 'mower'. Did you mean 'height'?"),
        ("mower:\n  height: low", "c.yaml:2: 'height' in 'mower' must be a number, not 'low'"),
        ("mower:\n  pattern: spirel", "Did you mean 'spiral'?"),
        ("mover: {}", "Did you mean 'mower'? If it is a plugin's section, name the plugin"),
        ('"a\\e[2J": 1', r"unknown key 'a\x1b[2J'"),
    ],
)
def test_check_names_a_fault_in_the_section(mower, config, message):
    code, _, err = mower("check", config, "--plugin", "mower.py")
    assert code == 2 and message in err


def read_saw(tmp_path, text):
    factory = Factory()
    factory.register_section("saw", Saw)
    (tmp_path / "c.yaml").write_text(text)
    read_config(tmp_path / "c.yaml", factory)
    return factory.create_tree_from_text(document("<AlwaysSuccess/>")).settings(Saw)


def test_annotations_decide_what_is_read(tmp_path):
    text = "saw: {blades: [{teeth: 3, side: right}], speeds: {oak: 2}, label: }"
    assert read_saw(tmp_path, text) == Saw((Blade(3, Side.right),), {"oak": 2.0})
    with pytest.raises(ConfigError, match=":4: an item of 'blades' needs 'teeth'"):
        read_saw(tmp_path, "saw:\n  blades:\n  - teeth: 1\n  - side: left")
    with pytest.raises(ConfigError, match=r":1: 'saw' .*two blades at most"):
        read_saw(tmp_path, "saw:\n  blades: [{teeth: 1}, {teeth: 1}, {teeth: 1}]")


def test_a_unit_test_gives_settings_without_a_file():
    def cut(tree: Tree) -> bool:
        return tree.settings(Blade).teeth == 3

    factory = Factory()
    factory.register_section("blade", Blade)
    factory.register("Cut", cut)
    with pytest.raises(TickError, match="need values in the configuration"):
        DryRun(document("<Cut/>"), factory=factory).run()
    factory.configure(Blade(3))
    assert DryRun(document("<Cut/>"), factory=factory).run() is Status.SUCCESS


@pytest.mark.parametrize("name", ["battery", "docking", "leaves", "timeouts"])
def test_a_plugins_section_replaces_a_shipped_one(tmp_path, name):
    factory = Factory()
    factory.register_section(name, Saw)
    (tmp_path / "c.yaml").write_text(f"{name}: {{label: mine}}")
    assert read_config(tmp_path / "c.yaml", factory) == Config()
    tree = factory.create_tree_from_text(document("<AlwaysSuccess/>"))
    assert tree.settings(Saw).label == "mine"
    assert tree.settings(BatterySettings) == BatterySettings()
    with pytest.raises(ConfigError, match=f"already has '{name}'"):
        factory.register_section(name, Blade)


@dataclass
class Odd:
    value: complex = 0j


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("plugins", Saw, "already has 'plugins'"),
        ("saw", Saw(), "needs a dataclass"),
        ("odd", Odd, "cannot hold a complex"),
    ],
)
def test_an_unfit_section_is_refused(name, settings, message):
    with pytest.raises(ConfigError, match=message):
        Factory().register_section(name, settings)
