"""How long a change in a 1,000-node tree takes to be painted in the panel."""

import argparse
import os
import statistics
import time
from collections import deque

import rclpy

from benchmarks._setting import bench
from bt_mission import Action, Factory, Status
from bt_mission.ui.panel.live import LivePanel
from bt_mission.ui.panel.qt import QApplication, QEvent, QEventLoop, QTimer

ROOM = f"<Sequence>{'<Stamp/>' * 9}</Sequence>"
FLOOR = f"<Sequence>{ROOM * 10}</Sequence>"
TREE = f'<Repeat num_cycles="-1"><Sequence>{FLOOR * 10}</Sequence></Repeat>'


class Stamp(Action):
    """Runs for one tick, and tells when it began, on a clock that all processes share."""

    # The earlier ones too, so that a change that was merged into a later status still counts.
    beginnings: deque[float] = deque(maxlen=30)

    def on_start(self) -> Status:
        self.beginnings.append(time.monotonic())
        self.feedback_message = " ".join(f"{moment:.4f}" for moment in self.beginnings)
        return Status.RUNNING

    def on_running(self) -> Status:
        return Status.SUCCESS


def register(factory: Factory) -> None:
    factory.register("Stamp", Stamp)


class TimedPanel(LivePanel):
    delays: dict[str, float] = {}

    def event(self, event: QEvent) -> bool:
        # A window paints all that has changed in it while it handles this event.
        painting = event.type() == QEvent.Type.UpdateRequest
        handled = super().event(event)
        if painting and self.scene.has_tree:
            now = time.monotonic()
            for leaf in self.scene.status.running:
                for moment in leaf.message.split():
                    self.delays.setdefault(moment, now - float(moment))
        return handled


def run_qt(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(int(seconds * 1000), loop.quit)
    loop.exec_()


def report(panel: TimedPanel, label: str, seconds: float) -> None:
    run_qt(1)
    began, spent = time.monotonic(), time.process_time()
    run_qt(seconds)
    share = (time.process_time() - spent) / (time.monotonic() - began)
    delays = sorted(1000 * delay for at, delay in panel.delays.items() if float(at) >= began)
    print(
        f"{label:44} {len(delays):4} changes: median {statistics.median(delays):3.0f} ms, "
        f"p99 {delays[int(0.99 * len(delays))]:3.0f} ms, worst {delays[-1]:3.0f} ms; "
        f"{share:.0%} of a core",
        flush=True,
    )


def measure(rate: int, seconds: float) -> None:
    with bench(period=1.0) as setting:
        setting.write(TREE)
        node = setting.mission_node(plugins=__file__, tick_rate=rate)
        node.wait_for_line("Mission started")
        rclpy.init(args=[])
        panel = TimedPanel(rclpy.get_default_context())
        panel.resize(1400, 820)
        panel.show()
        while not panel.scene.has_tree:
            assert node.returncode is None, node
            run_qt(0.1)
        size = f"{len(panel.scene.nodes)} nodes, {rate} changes a second"
        report(panel, f"{size}, as opened", seconds)
        panel.scene.fold_all(False)
        panel.graph.fit()
        report(panel, f"{size}, all drawn", seconds)
        panel.shut_down()
        panel.close()
        rclpy.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=15, help="for each row (default: 15)")
    seconds = parser.parse_args().seconds
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication(["bench"])
    application.setQuitOnLastWindowClosed(False)
    print(f"Qt platform: {application.platformName()}; load: {os.getloadavg()[0]:.1f}")
    for rate in (10, 50):
        measure(rate, seconds)


if __name__ == "__main__":
    main()
