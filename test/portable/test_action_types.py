"""The generated action types are upstream's types on the wire."""

import json
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml
from ament_index_python import get_package_share_directory

pytestmark = pytest.mark.dds
HASHES = yaml.safe_load(Path(__file__).with_name("upstream_type_hashes.yaml").read_text())


@pytest.mark.parametrize("name", HASHES)
def test_type_hash_is_upstreams(name):
    package, relative = name.split("/", 1)
    share = Path(get_package_share_directory(package))
    if "bt_mission" not in (share / "package.xml").read_text():
        pytest.skip(f"{package} is upstream's own here")
    described = json.loads((share / f"{relative}.json").read_text())
    hashes = {entry["type_name"]: entry["hash_string"] for entry in described["type_hashes"]}
    distribution = "jazzy" if version("ros-rclpy").startswith("7.") else "kilted"
    assert hashes[name] == HASHES[name][distribution]
