"""How other processes reach a robot: programs through `Client`, and viewers through `Robot`."""

from bt_mission.client.blocking import Client, NoAnswer, Refused
from bt_mission.protocol.events import RobotEvent
from bt_mission.protocol.jobs import Job

__all__ = ["Client", "Job", "NoAnswer", "Refused", "RobotEvent"]
