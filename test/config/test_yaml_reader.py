"""The YAML reader behind configurations, scenarios and message literals."""

import pytest

from bt_mission.config.yaml_reader import parse_yaml, read_yaml
from bt_mission.engine.errors import ConfigError, Source

TEXT = "# coding: gbk\nplaces:\n  状态:\n    - 1e-3\n    - on\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_saved_forms_give_the_same_values_and_lines(tmp_path, encoding, line_end):
    (path := tmp_path / "a.yaml").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    found = read_yaml(path)
    assert found == {"places": {"状态": [0.001, "on"]}}
    assert found["places"].sources["状态"] == (str(path), 3)
    assert found["places"]["状态"].sources[1].line == 5


@pytest.mark.parametrize(("encoding", "line"), [("gbk", 2), ("utf-16", 1), ("utf-16-le", 1)])
def test_other_encodings_are_refused(tmp_path, encoding, line):
    (path := tmp_path / "a.yaml").write_bytes("# coding: gbk\nplace: 厨房\n".encode(encoding))
    with pytest.raises(ConfigError, match=f"a.yaml:{line}: the file is not UTF-8 text. Save it"):
        read_yaml(path)


def test_an_anchor_may_be_given_again():
    assert parse_yaml("[&a 1, *a, &a [2], *a]") == [1, 1, [2], [2]]


def test_scalars_are_yaml_1_2():
    found = parse_yaml("[no, 1:30, 010, 0x10, '1', !!str 2, ~, True, -.inf, 2024-01-02, 1_0]")
    assert found == ["no", "1:30", 10, 16, "1", "2", None, True, -1e999, "2024-01-02", "1_0"]


def test_no_break_spaces_from_a_web_page_are_spaces_outside_values():
    assert parse_yaml("a:\n\xa0\xa0b:\xa01\n\xa0\xa0c: d\xa0e") == {"a": {"b": 1, "c": "d\xa0e"}}


def test_merged_keys_give_way_to_own_ones():
    assert parse_yaml("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}")["b"] == {"x": 1, "y": 3}


BOMB = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", ":3: 'a' is already given on line 1"),
        ("a:\n\tb: 1", ":2: not valid YAML: indent with spaces"),
        ("a: [1,\nb: 2\n", "from line 1"),
        ("a: !!python/object/apply:os.getcwd []", ":1: the tag"),
        ("a: &a [*a]", ":1: '*a' names no anchor"),
        ("a: 1\n---\nb: 2", ":3: a second document"),
        ("a: 厨房厨房\nb: \x07\nc: 1\n", ":2: the character '\\x07'"),
        ("a: {{b}: 1}", ":1: a key must be text"),
        (BOMB, "limit of 100,000 values"),
        ("[" * 60 + "]" * 60, "limit of 50 levels"),
        ("- " * 500_000, "limit of 50 levels"),
        ("[" + "1," * 500_000 + "]", "limit of 100,000 values"),
    ],
    ids=range(12),
)
def test_refusals_name_file_line_and_cause(text, message):
    with pytest.raises(ConfigError) as caught:
        parse_yaml(text, Source("a.yaml"))
    assert str(caught.value).startswith("a.yaml:") and message in str(caught.value)


def test_a_literal_is_blamed_on_its_own_line():
    with pytest.raises(ConfigError, match=r"^tree\.xml:7: "):
        parse_yaml("a: 1\na: 2", Source("tree.xml", 7))
