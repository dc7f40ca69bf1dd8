"""The XSD for trees, as libxml2 applies it."""

from functools import cache

import pytest
from lxml import etree

from bt_mission.nodes.attachments import ATTACHMENTS
from bt_mission.testing import check_tree
from support.tree_files import command, document, subtree

XS = {"xs": "http://www.w3.org/2001/XMLSchema"}
PLUGIN = '''
from enum import Enum

Side = Enum("Side", "left right")

def mow(height: float, side: Side = Side.left) -> float:
    """Cuts the grass."""

def register(factory):
    factory.register("Mow", mow, outputs="area")
    factory.register("arm::Wave", lambda: True)
    factory.register_enum({"FAST": 3})
'''
MODELS = """<root BTCPP_format="4"><TreeNodesModel>
  <Action ID="Beep"><input_port name="times" type="int">How often.</input_port></Action>
  <Action ID="Spin"><input_port name="turns" type="double"/></Action>
  <Decorator ID="Throttle"/>
</TreeNodesModel></root>"""
STOW = """<TreeNodesModel>
  <Condition ID="IsStowed"/><SubTree ID="Stow"><input_port name="shelf"/></SubTree>
</TreeNodesModel>"""
CONFIG = "leaves: {Lamp: {service: lamp, type: std_srvs/srv/SetBool, inputs: {lit: data}}}"


def schema(*options):
    code, out, err = command("schema", "tree", *options)
    assert code == 0, err
    return etree.fromstring(out)


def complaints(validator, text):
    validator.validate(etree.fromstring(text))
    return [error.message for error in validator.error_log]


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """The schema of a project that has nodes from every source."""
    folder = tmp_path_factory.mktemp("project")
    (folder / "trees").mkdir()
    stow = f'<root BTCPP_format="4">{subtree("Stow", "<IsStowed/>")}{STOW}</root>'
    texts = {"p.py": PLUGIN, "m.xml": MODELS, "c.yaml": CONFIG, "trees/stow.xml": stow}
    for name, text in texts.items():
        (folder / name).write_text(text)
    options = {"plugin": "p.py", "models": "m.xml", "config": "c.yaml", "trees": "trees"}
    return schema(*(f"--{option}={folder / name}" for option, name in options.items()))


@pytest.fixture(scope="module")
def validator(own):
    return etree.XMLSchema(own)


@pytest.mark.parametrize(
    "body",
    [
        '<Mow height="1e-2" side="right" area="{a}"/>',
        '<Mow height="{job.height}" side="" area="" name="front" _skipIf="wet">\n</Mow>',
        '<Action ID="Mow" height="{=}"/>',
        '<Action ID="arm::Wave"/>',
        '<Throttle><Beep times="FAST"/></Throttle>',
        '<Spin turns="2.5"/>',
        '<Lamp lit="true"/>',
        "<IsStowed/>",
        '<At target="{to}" stand_off="0.5"><IsHolding/><Beep/></At>',
        '<SubTree ID="Stow" shelf="{s}" _autoremap="true"/>',
        '<SubTree ID="NotYetKnown" any="thing"/>',
        '<SaySomething message="Going to {room}"/>',
        '<ForEach items=\'["a", "b"]\'><AlwaysSuccess/></ForEach>',
    ],
)
def test_what_is_accepted(validator, body):
    assert complaints(validator, document(body)) == []


@pytest.mark.parametrize(
    ("body", "culprit"),
    [
        ('<Mow height="1" sid="left"/>', "sid"),
        ('<Action ID="Mow" hieght="1"/>', "hieght"),
        ('<Beep tims="2"/>', "tims"),
        ('<Lamp light="true"/>', "light"),
        ('<Spin spin_dist="1"/>', "spin_dist"),
        ('<ApproachObject traget="dock"/>', "traget"),
        ('<AlwaysSuccess _skipif="a"/>', "_skipif"),
        ("<Mow/>", "height"),
        ("<At><IsHolding/></At>", "target"),
        ('<At target="dock"/>', "Missing child"),
        ('<Mow height="tall"/>', "tall"),
        ('<Mow height="1" side="up"/>', "up"),
        ('<Mow height="1" area="a"/>', "area"),
        ('<Beep times="1.5"/>', "1.5"),
        ('<Lamp lit="yes"/>', "yes"),
        ("<Sequnce><IsStowed/></Sequnce>", "Sequnce"),
        ('<Action ID="Moe"/>', "Moe"),
        ("<Throttle><IsStowed/><Beep/></Throttle>", "Beep"),
        ("<Sequence/>", "Missing child"),
        ("<Beep><IsStowed/></Beep>", "IsStowed"),
        ("<SubTree/>", "ID"),
    ],
)
def test_what_is_refused(validator, body, culprit):
    assert culprit in complaints(validator, document(body))[0]


@pytest.mark.parametrize("leaf", ["Sleep msec", "ApproachObject stand_off", "Spin is_recovery"])
def test_the_schema_takes_every_literal_that_the_loader_takes(leaf):
    validator = etree.XMLSchema(schema())
    numbers = ("1", "+2", " 3 ", "1.", ".5", "1e3", "1,5", "0x1f", "inf", "NaN", "")
    for literal in (*numbers, "true", "False", "tRUE", "yes", "off", "{k}", "{k.x}", "{k"):
        text = document(f'<{leaf}="{literal}"/>')
        if all("warning" in line for line in check_tree(text)):
            assert complaints(validator, text) == [], literal


def test_editors_get_help_texts_and_names_to_offer(own):
    def below(element, path):
        return own.xpath(f"//xs:group//xs:element[@name='{element}']/{path}", namespaces=XS)

    assert below("Mow", "xs:annotation/*/text()") == ["Cuts the grass."]
    assert "How often." in below("Beep", "/xs:attribute[@name='times']/xs:annotation/*/text()")[0]
    assert below("SubTree", "/xs:attribute[@name='ID']//xs:enumeration/@value") == ["Stow"]
    assert "shelf" in below("SubTree", "/xs:attribute/@name")
    assert set(ATTACHMENTS) <= set(own.xpath("xs:attributeGroup/*/@name", namespaces=XS))


def test_a_file_that_names_its_schema_is_valid_and_loads_in_silence(validator):
    names = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
    place = 'xsi:noNamespaceSchemaLocation="tree.xsd"'
    plain = document("<AlwaysSuccess/>")
    for text in (
        plain.replace("<root", f"<root {names} {place}"),
        f'<?xml-model href="tree.xsd"?>\n{plain}',
    ):
        assert complaints(validator, text) == check_tree(text) == []


def test_the_palette_is_valid(validator):
    assert complaints(validator, command("nodes", "--format", "xml").out) == []


def test_every_shipped_tree_is_valid(shipped_files):
    validator_with = cache(lambda *plugins: etree.XMLSchema(schema(*plugins)))
    trees = [path for path in shipped_files("*.xml") if etree.parse(path).getroot().tag == "root"]
    assert len(trees) >= 20
    for path, options in ((path, options_for(path)) for path in trees):
        assert complaints(validator_with(*options), path.read_bytes()) == [], path


def options_for(tree):
    """The plugins beside the tree, or else the configuration of its package."""
    plugins = [path for path in tree.parent.glob("*.py") if "def register(" in path.read_text()]
    configs = tree.parent.glob("../config/robot.yaml")
    return [*(f"--plugin={path}" for path in plugins), *(f"--config={path}" for path in configs)]
