"""One module for each command: `dry_run.py` is `bt-mission dry-run`.

The first line of a module's docstring is its help. It has `add_arguments(parser)` and
`execute(args)`, which returns the exit code. With `NEEDS_ROS = True`, ROS is prepared first, and
`args.ros_args` lists everything from `--ros-args` on. ROS, Qt and rich are imported in `execute`.
"""
