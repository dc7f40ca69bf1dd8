"""`./run bench` measures speed; `./run bench NAME [ARG ...]` runs one benchmark."""

import ast
import subprocess
import sys
from pathlib import Path

from bt_mission.engine.errors import suggest

SPEED = ("ticking", "loading", "watched", "reaction", "waiting")


def summaries() -> dict[str, str]:
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    return {
        file.stem: (ast.get_docstring(ast.parse(file.read_text())) or "").splitlines()[0]
        for file in files
    }


def run(name: str, *arguments: str) -> int:
    # A process for each, so that none inherits another's memory or threads.
    with subprocess.Popen([sys.executable, "-m", f"benchmarks.{name}", *arguments]) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:  # It has had the Ctrl-C too, and must stop what it started.
            process.wait()
            raise


def main(arguments: list[str]) -> int:
    known = summaries()
    if not arguments:
        return max(run(name) for name in SPEED)
    if arguments[0] in known:
        return run(*arguments)
    asked_for_help = arguments[0] in ("-h", "--help")
    if not asked_for_help:
        print(f"There is no benchmark '{arguments[0]}'.{suggest(arguments[0], known)}")
    print(__doc__, *(f"  {name:16} {summary}" for name, summary in known.items()), sep="\n")
    return 0 if asked_for_help else 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
