"""What status, journal and a viewer add to a tick of 1,000 nodes in which nothing changes."""

import statistics
import time

import rclpy
from rclpy.executors import SingleThreadedExecutor

from benchmarks._contenders import our_factory, reactive
from benchmarks._setting import bench
from bt_mission.cli.missions import make_node
from bt_mission.ros.spinning import ros_context
from support.processes import CHECKOUT

SECONDS = 30


def timed(call, samples):
    def run():
        began = time.thread_time()
        call()
        samples.append(time.thread_time() - began)

    return run


def main() -> None:
    """Both run at 10 Hz in one process, half a period apart, and so with equally cold caches."""
    shape = reactive(998)
    with bench(period=1) as setting, ros_context([]):
        setting.write(shape.element())
        tree = str(setting.folder / "tree.xml")
        plugin = "benchmarks._contenders"
        node = make_node({"tree": tree, "plugins": [plugin], "journal": f"{tree}.db"})
        node.start()
        node.mission.tree.blackboard.update({f"key{number}": number for number in range(20)})
        setting.spawn("bt-mission", "watch", cwd=CHECKOUT)

        watched, alone = [], []
        beat = next(iter(node.timers))
        beat.callback = timed(beat.callback, watched)
        bare = rclpy.create_node("bare")
        time.sleep(max(0, beat.time_until_next_call() / 1e9 + 0.05))
        bare.create_timer(0.1, timed(our_factory().create_tree_from_file(tree).tick, alone))
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        executor.add_node(bare)
        while len(watched) < 50 or not node.count_subscribers("mission/status"):
            executor.spin_once()
        watched.clear()
        alone.clear()
        while len(watched) < SECONDS * 10:
            executor.spin_once()
        assert node.mission.state == "running"
        executor.shutdown()
        node.close()
    plain, full = statistics.mean(alone), statistics.mean(watched)
    print(
        f"A steady tick of {shape.size()} nodes at 10 Hz: {plain * 1e6:.0f} us alone, "
        f"{full * 1e6:.0f} us with status, journal and a viewer ({full / plain - 1:+.0%})"
    )


if __name__ == "__main__":
    main()
