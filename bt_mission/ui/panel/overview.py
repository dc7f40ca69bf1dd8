"""One line for each robot."""

from __future__ import annotations

from collections.abc import Iterable

from bt_mission.client.summary import RobotSummary
from bt_mission.protocol.status import MissionStatus
from bt_mission.ui.job_text import queue_length
from bt_mission.ui.panel.blackboard import duration
from bt_mission.ui.panel.parts import Row, Table
from bt_mission.ui.panel.qt import QSignalBlocker, Signal
from bt_mission.ui.panel.theme import state_look


class Overview(Table):
    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__("Robot", "State", "Tree", "Time", "Doing", "Jobs")
        self.setAccessibleName("Robots")
        for place, letters in enumerate((18, 12, 20, 11)):
            self.setColumnWidth(place, letters * self.fontMetrics().horizontalAdvance("0"))
        self.header().moveSection(5, 4)
        self.setColumnWidth(5, 22 * self.fontMetrics().horizontalAdvance("0"))
        self.currentItemChanged.connect(lambda item, _: item and self.picked.emit(item.text(0)))

    def show_robots(self, robots: Iterable[RobotSummary], current: str) -> None:
        with QSignalBlocker(self):
            self.set_rows([_row(robot) for robot in robots])
            for position, row in enumerate(self.rows):
                item = self.topLevelItem(position)
                if row.cells[0] == current and item is not self.currentItem():
                    self.setCurrentItem(item)


def _row(robot: RobotSummary) -> Row:
    status = robot.status or MissionStatus("")
    clock = duration(status.time) if status.run else ""
    cells = robot.name, robot.state, status.tree, clock, robot.activity, queue_length(robot.queue)
    return Row(cells, "asking" if robot.questions else state_look(robot.state))
