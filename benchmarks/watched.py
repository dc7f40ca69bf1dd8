"""What status, journal and a viewer add to a tick of 1,000 nodes in which nothing changes."""

import statistics
import time

import rclpy
from rclpy.executors import SingleThreadedExecutor

from benchmarks._contenders import our_factory, reactive
from benchmarks._setting import bench
from bt_mission.cli.missions import make_node
from bt_mission.node.node import MissionNode
from bt_mission.ros.context import ros_context

SECONDS = 60


def timed(call, samples):
    def run():
        began = time.thread_time()
        call()
        samples.append(time.thread_time() - began)

    return run


def start(namespace: str, tree: str, samples: list[float], **parameters: object) -> MissionNode:
    given = {"tree": tree, "plugins": ["benchmarks._contenders"], **parameters}
    node = make_node(given, namespace=namespace)
    node.start()
    node.mission.tree.blackboard.update({f"key{number}": number for number in range(20)})
    beat = next(iter(node.timers))
    beat.callback = timed(beat.callback, samples)
    return node


def main() -> None:
    """All run at 10 Hz in one process, a third of a period apart: their caches are equally cold."""
    shape = reactive(998)
    bare_ticks, unwatched_ticks, watched_ticks = everything = [], [], []
    with bench(period=1) as setting, ros_context([]):
        setting.write(shape.element())
        tree = str(setting.folder / "tree.xml")
        bare = rclpy.create_node("bare")
        bare.create_timer(0.1, timed(our_factory().create_tree_from_file(tree).tick, bare_ticks))
        watched = start("watched", tree, watched_ticks, journal=f"{tree}.db")
        unwatched = start("unwatched", tree, unwatched_ticks)
        # Users cannot switch the status off; the comparison needs that.
        unwatched.runner.ticker._publish = lambda: False
        unwatched.runner.watchers.clear()
        setting.spawn("bt-mission", "watch", "watched")

        executor = SingleThreadedExecutor()
        for node in (bare, watched, unwatched):
            executor.add_node(node)
            next(iter(node.timers)).reset()
            time.sleep(0.1 / 3)
        while len(bare_ticks) < 50 or not watched.count_subscribers("mission/status"):
            executor.spin_once()
        for samples in everything:
            samples.clear()
        while len(bare_ticks) < SECONDS * 10:
            executor.spin_once()
        assert watched.mission.state == unwatched.mission.state == "running"
        executor.shutdown()
        watched.close()
        unwatched.close()
    alone, off, on = (statistics.mean(samples) * 1e6 for samples in everything)
    print(
        f"A steady tick of {shape.size()} nodes at 10 Hz: {on:.0f} us with status, journal and a "
        f"viewer; {off:.0f} us without ({on / off - 1:+.0%}); "
        f"{alone:.0f} us without the mission node ({on / alone - 1:+.0%})"
    )


if __name__ == "__main__":
    main()
