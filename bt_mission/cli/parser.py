"""An argument parser that answers a mistake with one message and the nearest valid name."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

from bt_mission.engine.errors import suggest

# An argument that the help shows under one of these names is a path.
_PATHS = ("FILE", "DIR", "FOLDER", "PATH", "TREE", "JOURNAL", "MISSIONS", "MODULE")
_OPTION_IN_HELP = re.compile(r"^  (?:-\w[^,\n]*, )?(--[\w-]+)", re.MULTILINE)


class Parser(argparse.ArgumentParser):
    """A command's parser. It takes no abbreviations, as each would have to go on working."""

    def __init__(self, **options: Any) -> None:
        super().__init__(
            allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **options
        )

    def add_argument(self, *names: str, **options: Any) -> argparse.Action:
        """Add an argument. A path gets its `~` expanded, and a wrong choice the nearest one."""
        if options.get("metavar") in _PATHS:
            options["type"] = partial(expanded_path, kind=options.get("type", str))
        elif "choices" in options:
            options.setdefault("type", partial(_choice, options["choices"]))
        return super().add_argument(*names, **options)

    def parse_strictly(self, arguments: Sequence[str]) -> argparse.Namespace:
        """Parse the arguments, or exit with code 2."""
        # argparse otherwise ends a list of positional arguments at the first option.
        mixed = self.get_default("options_between_arguments")
        parse = self.parse_known_intermixed_args if mixed else self.parse_known_args
        args, unknown = parse(arguments)
        for argument in unknown:
            if argument.startswith("-"):
                option = argument.partition("=")[0]
                hint = suggest(option, _OPTION_IN_HELP.findall(self.format_help()))
                self.error(f"There is no option '{option}'.{hint}")
        if unknown:
            self.error(f"Unexpected argument '{unknown[0]}'.")
        return args

    def error(self, message: str) -> NoReturn:
        """Report a mistake without the whole usage text."""
        print(f"{self.prog}: error: {message}\nSee '{self.prog} --help'.", file=sys.stderr)
        raise SystemExit(2)


def expanded_path(text: str, kind: Callable[[str], Any] = str) -> Any:
    """Expand a `~`, which no shell does in --config=~/a.yaml, and systemd never does."""
    return kind(os.path.expanduser(text))


def _choice(choices: Sequence[str], text: str) -> str:
    if text not in choices:
        hint = suggest(text, choices)
        raise argparse.ArgumentTypeError(f"'{text}' is not one of {', '.join(choices)}.{hint}")
    return text
