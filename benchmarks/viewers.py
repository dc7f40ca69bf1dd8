"""What outside viewers cost a mission whose blackboard holds a lock and a point cloud."""

import argparse
import socket
import statistics
import sys
import threading
import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import PointCloud2

from benchmarks._setting import Bench, bench, stop
from bt_mission.cli.missions import make_node

SUBSCRIBER = """
import rclpy
from std_msgs.msg import String
rclpy.init()
node = rclpy.create_node("viewer")
node.create_subscription(String, "mission/blackboard", lambda _: print("seen"), 1)
rclpy.spin(node)
"""
GROOT = """
import sys, time, zmq
viewer = zmq.Context().socket(zmq.REQ)
viewer.connect("tcp://127.0.0.1:" + sys.argv[1])
while True:
    for request in ([b"\\2S0000"], [b"\\2B0000", b""]):
        viewer.send_multipart(request)
        viewer.recv_multipart()
    print("seen")
"""


def timed(call: Callable[[], Any], spent: list[float]) -> Callable[[], Any]:
    def run() -> Any:
        started = time.thread_time()
        result = call()
        spent.append(time.thread_time() - started)
        return result

    return run


def measure(setting: Bench, size: int, seconds: float) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    viewers = {
        "nobody": ([], ""),
        "mission/blackboard": ([sys.executable, "-c", SUBSCRIBER], "seen"),
        "Groot2 requests without a pause": ([sys.executable, "-c", GROOT, str(port)], "seen"),
    }
    if find_spec("py_trees_ros"):
        viewers["py-trees-tree-watcher -b"] = (["py-trees-tree-watcher", "-b"], "Tick")
        viewers["py-trees-blackboard-watcher"] = (["py-trees-blackboard-watcher"], "cloud")
    guards = '<Script code="count += 1"/>' + "<AlwaysSuccess/>" * (size - 3)
    setting.write(f'<ReactiveSequence>{guards}<Sleep msec="3600000"/></ReactiveSequence>')
    node = make_node(
        {"tree": str(setting.folder / "tree.xml"), "inputs": ["count=0"], "groot_port": port}
    )
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    node.start()
    assert node.mission is not None
    tree = node.mission.tree
    tree.blackboard.update(lock=threading.Lock(), cloud=PointCloud2(data=bytes(4_000_000)))
    ticks: list[float] = []
    tree.tick = timed(tree.tick, ticks)  # type: ignore[method-assign]
    for name, (command, sign) in viewers.items():
        viewer = setting.spawn(*command) if command else None
        while viewer is not None and sign not in viewer.stdout:
            assert viewer.returncode is None, viewer
            executor.spin_once()
        ticks.clear()
        turns: list[float] = []
        turn, end = timed(executor.spin_once, turns), time.monotonic() + seconds
        while time.monotonic() < end:
            turn()
        print(
            f"{size:5} nodes, {name:32} median tick {statistics.median(ticks) * 1e3:.3f} ms, "
            f"longest callback {max(turns) * 1e3:5.1f} ms, {sum(turns) / seconds:.1%} of a core"
        )
        if viewer is not None:
            viewer.popen.kill()
            stop(viewer)
    executor.shutdown()
    node.close()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=10.0, help="for each viewer")
    args = parser.parse_args()
    with bench() as setting:
        rclpy.init(args=[])
        measure(setting, args.nodes, args.seconds)
        rclpy.shutdown()
    return 0


if __name__ == "__main__":
    sys.exit(main())
