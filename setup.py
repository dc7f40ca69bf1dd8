"""Builds bt_mission, for colcon and for pip."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

ROOT = Path(__file__).resolve().parent
MANIFEST = ElementTree.parse(ROOT / "package.xml")
SHARE = "share/bt_mission"


def requirements(group: str) -> list[str]:
    """Read the direct requirements of a group, which `./run` installs pinned."""
    lines = (ROOT / "requirements" / f"{group}.in").read_text().splitlines()
    return [requirement for line in lines if (requirement := line.partition("#")[0].strip())]


def files(pattern: str) -> list[Path]:
    """List the shipped files that match, relative to the root."""
    found = (path.relative_to(ROOT) for path in sorted(ROOT.glob(pattern)) if path.is_file())
    return [path for path in found if "__pycache__" not in path.parts]


shared = [*files("p*.xml"), *files("config/**/*"), *files("launch/*")]
package_data = [path for path in files("bt_mission/**/*") if path.suffix != ".py"]

setup(
    name="bt_mission",
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    license=MANIFEST.findtext("license"),
    python_requires=">=3.10",
    packages=find_packages(include=["bt_mission", "bt_mission.*"]),
    package_data={"bt_mission": [str(path.relative_to("bt_mission")) for path in package_data]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/bt_mission"]),
        *((str(SHARE / path.parent), [str(path)]) for path in shared),
    ],
    install_requires=requirements("runtime"),
    extras_require={group: requirements(group) for group in ("ros", "gui", "test")},
    entry_points={"console_scripts": ["bt-mission = bt_mission.cli.main:main"]},
    zip_safe=False,
)
