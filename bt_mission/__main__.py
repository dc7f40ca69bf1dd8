"""`python -m bt_mission` is `bt-mission`."""

from bt_mission.cli.main import main

raise SystemExit(main())
