"""How many of a project's tree files open on the first try, and how long `check` takes.

./run bench projects [FOLDER ...]

Each folder is one project. Every file with a <BehaviorTree> is drawn and dry-run, given only
`--trees FOLDER`. Without a folder, a generated project is measured.
"""

import argparse
import io
import re
import shlex
import shutil
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from unittest.mock import patch

from bt_mission import factory as factories
from bt_mission.cli.main import main

RESULT = re.compile(r"^(SUCCESS|FAILURE|Still RUNNING) after", re.MULTILINE)
OPTIONS = re.compile(r"\(give (--set .*)\)$|give (--main-tree .*?), or put", re.MULTILINE)
COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)


def command(*words: object) -> tuple[int, str]:
    out = io.StringIO()
    with redirect_stdout(out), redirect_stderr(out):
        code = main([str(word) for word in words])
    return code, out.getvalue()


def tree_files(folder: Path) -> list[Path]:
    files = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() == ".xml")
    return [
        p for p in files if p.is_file() and b"<BehaviorTree" in COMMENT.sub(b"", p.read_bytes())
    ]


def first_try(file: Path, folder: Path) -> tuple[str, str]:
    """How it ends: with a "result", with the "option" that is needed, or "left", and why."""
    code, text = command("draw", file, "--trees", folder)
    if code:
        return "left", f"draw: {text.splitlines()[0]}"
    needed, text = dry_run(file, folder)
    if RESULT.search(text):
        return "result", ""
    # An option counts only if it gets the run past that stop.
    if needed and dry_run(file, folder, *needed)[0] != needed:
        return "option", ""
    return "left", f"dry-run: {text.splitlines()[-1]}"


def dry_run(file: Path, folder: Path, *options: str) -> tuple[list[str], str]:
    """The options that it asks for, with 1 for each value, and its output."""
    text = command("dry-run", file, "--trees", folder, *options)[1]
    asked = OPTIONS.search(text)
    return shlex.split((asked[1] or asked[2]).replace("=VALUE", "=1")) if asked else [], text


def open_all(folders: list[Path]) -> None:
    endings = []
    # One factory for each project, so that the folder is not read again for each file.
    prepare = cache(factories.prepare_factory)
    with patch.object(factories, "prepare_factory", lambda c, p, t: prepare(c, tuple(p), tuple(t))):
        for folder in folders:
            tried = [first_try(file, folder) for file in tree_files(folder)]
            endings += [ending for ending, _ in tried]
            print(f"{folder.name}: {share([ending for ending, _ in tried])}")
            for reason in (reason for ending, reason in tried if ending == "left"):
                print(f"  {reason.replace(f'{folder}/', '')}")
    print(f"All: {share(endings)}")


def share(endings: list[str]) -> str:
    results, options, files = endings.count("result"), endings.count("option"), len(endings)
    opened = f"{results + options} of {files} files ({(results + options) / (files or 1):.1%})"
    return f"{opened}; {results} to a result, {options} to the option that is needed"


def time_check(folder: Path, scratch: Path) -> None:
    for number in range(10):
        shutil.copytree(folder, scratch / f"copy{number}")
    for what, path in ((folder.name, scratch / "copy0"), ("ten copies", scratch)):
        began = time.process_time()
        last = command("check", path)[1].splitlines()[-1]
        print(f"check {what}: {time.process_time() - began:.2f} s of processor time. {last}")


def generate(folder: Path) -> Path:
    """300 files of 20 unknown leaves, in which each tree calls another file's."""
    folder.mkdir()
    for n in range(300):
        leaves = "".join(f'<Step{(n + i) % 90} pose="{{p{i}}}" speed="0.5"/>' for i in range(20))
        call = f'<SubTree ID="Tree{n % 30}" p0="{{p1}}"/>' if n >= 30 else ""
        tree = f'<BehaviorTree ID="Tree{n}"><Sequence>{leaves}{call}</Sequence></BehaviorTree>'
        (folder / f"tree{n}.xml").write_text(f'<root BTCPP_format="4">{tree}</root>')
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    folders = parser.parse_args().folders
    if missing := [str(each) for each in folders if not each.is_dir()]:
        parser.error(f"no such folder: {', '.join(missing)}")
    with tempfile.TemporaryDirectory() as temporary:
        projects = folders or [generate(Path(temporary, "generated"))]
        open_all(projects)
        time_check(max(projects, key=lambda each: len(tree_files(each))), Path(temporary, "copies"))
