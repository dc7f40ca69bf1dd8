"""An argument parser that answers a mistake with one message and the nearest valid name."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from bt_mission.engine.errors import suggest

# An argument that the help shows under one of these names is a path.
_PATHS = ("FILE", "DIR", "FOLDER", "PATH", "TREE", "JOURNAL", "MISSIONS", "MODULE")


class Parser(argparse.ArgumentParser):
    """Takes no abbreviations, since every one that worked would have to go on working."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs.setdefault("allow_abbrev", False)
        super().__init__(*args, **kwargs)

    def parse_strictly(self, arguments: Sequence[str]) -> argparse.Namespace:
        """Parse the arguments, or exit with code 2."""
        # argparse otherwise ends a list of positional arguments at the first option.
        mixed = self.get_default("options_between_arguments")
        parse = self.parse_known_intermixed_args if mixed else self.parse_known_args
        args, unknown = parse(arguments)
        for argument in unknown:
            if argument.startswith("-"):
                option = argument.partition("=")[0]
                hint = suggest(option, list(self._option_string_actions))
                self.error(f"There is no option '{option}'.{hint}")
        if unknown:
            self.error(f"Unexpected argument '{unknown[0]}'.")
        return args

    def error(self, message: str) -> NoReturn:
        """Report a mistake without the whole usage text."""
        print(f"{self.prog}: error: {message}\nSee '{self.prog} --help'.", file=sys.stderr)
        raise SystemExit(2)

    def _get_value(self, action: argparse.Action, arg_string: str) -> Any:
        # No shell expands the tilde in --config=~/a.yaml, and systemd expands none.
        is_path = action.metavar in _PATHS
        return super()._get_value(action, os.path.expanduser(arg_string) if is_path else arg_string)

    def _check_value(self, action: argparse.Action, value: Any) -> None:
        if action.choices is not None and value not in action.choices:
            choices = [str(choice) for choice in action.choices]
            hint = suggest(str(value), choices)
            raise argparse.ArgumentError(
                action, f"'{value}' is not one of {', '.join(choices)}.{hint}"
            )
