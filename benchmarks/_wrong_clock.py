"""`bt-mission`, with a calendar clock that is off by the seconds in the file FIRST_ARGUMENT."""

import sys
import time
from pathlib import Path

if __name__ == "__main__":
    offset, true_time = Path(sys.argv.pop(1)), time.time
    time.time = lambda: true_time() + float(offset.read_text())
    # Only now, since modules keep `time.time` as a default argument.
    from bt_mission.cli.main import main

    sys.exit(main())
