"""The robot's SDF model: a differential drive, a lift, two fingers and a battery."""

import math

from bt_mission.sim import body
from bt_mission.sim.gazebo.sdf import at, box, cylinder, inertial, sphere, system, tag, values
from bt_mission.sim.geometry import Pose

_ORANGE, _DARK, _STEEL = (0.95, 0.5, 0.1), (0.12, 0.12, 0.14), (0.7, 0.72, 0.76)
_SIDES = {"left": 1, "right": -1}
_FINGER_HEIGHT, _FINGER_CLEARANCE = 0.03, 0.006
_LIP_LENGTH, _LIP_DEPTH = 0.006, 0.006
_VOLTS, _AMPERE_HOURS = body.BATTERY_VOLTAGE, 0.1


def rover(name: str, pose: Pose) -> str:
    return tag(
        "model",
        at(pose.x, pose.y, 0.0, pose.yaw),
        _base(),
        *map(_wheel, _SIDES),
        _carriage(),
        *map(_finger, _SIDES),
        _drive(name),
        # The battery drains from the first joint command that it sees until the next odometry
        # message. Placed here it sees only the wheels', so it drains only while they turn.
        _battery(name),
        _gripper(name),
        name=name,
    )


def _base() -> str:
    size = (body.BASE_FRONT - body.BASE_REAR - 0.01, 2 * body.BASE_HALF_WIDTH, 0.06)
    middle = body.BASE_REAR + size[0] / 2
    return tag(
        "link",
        inertial(4.0, size, at(-0.07, 0, 0.05)),
        box(*size, at(middle, 0, 0.05)).solid("hull", _ORANGE),
        sphere(0.02, at(-0.18, 0, 0.02)).solid("caster", _DARK, friction=0.0),
        box(0.14, 0.14, 0.03, at(-0.11, 0, 0.095)).visual("battery", _DARK),
        box(0.02, 0.06, 0.1, at(0.08, 0, 0.1)).visual("mast", _STEEL),
        name="base_link",
    )


def _joint(name: str, kind: str, parent: str, child: str, *axis: str) -> str:
    return tag(
        "joint", values(parent=parent, child=child), tag("axis", *axis), name=name, type=kind
    )


def _wheel(side: str) -> str:
    name, radius = f"{side}_wheel", body.WHEEL_RADIUS
    upright = tag("pose", (0, 0, 0, math.pi / 2, 0, 0))
    link = tag(
        "link",
        at(0, _SIDES[side] * body.WHEEL_SEPARATION / 2, radius),
        inertial(0.3, (0.08, 0.08, 0.08)),
        # A sphere meets the floor in one point, so the robot turns without scrubbing.
        sphere(radius).collision("tyre"),
        cylinder(radius, 0.04, upright).visual("rim", _DARK),
        name=name,
    )
    # Without friction, a robot whose battery is empty would coast for ever.
    axis = values(xyz=(0, 1, 0)), tag("dynamics", values(friction=0.02))
    return link + _joint(f"{name}_joint", "revolute", "base_link", name, *axis)


def _slide(name: str, parent: str, child: str, axis: tuple[int, int, int], travel: float) -> str:
    limit = tag("limit", values(lower=-0.001, upper=travel + 0.002))
    return _joint(name, "prismatic", parent, child, values(xyz=axis), limit)


def _carriage() -> str:
    size = (0.01, body.MAX_GAP + 2 * body.FINGER_THICKNESS, _FINGER_HEIGHT)
    link = tag(
        "link",
        at(body.BASE_FRONT - size[0] / 2, 0, _FINGER_CLEARANCE + _FINGER_HEIGHT / 2),
        inertial(0.25, size),
        box(*size).solid("palm", _STEEL),
        name="carriage",
    )
    return link + _slide("lift", "base_link", "carriage", (0, 0, 1), body.LIFT_HEIGHT)


def _finger(side: str) -> str:
    name, outwards = f"{side}_finger", _SIDES[side]
    tip = body.REACH + body.FINGER_LENGTH / 2
    size = (tip - body.BASE_FRONT, body.FINGER_THICKNESS, _FINGER_HEIGHT)
    # Without a lip, the load creeps out of the fingers in long turns.
    lip_at = at((size[0] - _LIP_LENGTH) / 2, -outwards * (size[1] + _LIP_DEPTH) / 2)
    lip = box(_LIP_LENGTH, _LIP_DEPTH, _FINGER_HEIGHT, lip_at)
    link = tag(
        "link",
        at(tip - size[0] / 2, outwards * size[1] / 2, _FINGER_CLEARANCE + _FINGER_HEIGHT / 2),
        inertial(0.05, size),
        box(*size).solid("pad", _STEEL),
        lip.solid("lip", _STEEL),
        name=name,
    )
    return link + _slide(f"{name}_joint", "carriage", name, (0, outwards, 0), body.MAX_GAP / 2)


def _drive(name: str) -> str:
    return system(
        "DiffDrive",
        left_joint="left_wheel_joint",
        right_joint="right_wheel_joint",
        wheel_separation=body.WHEEL_SEPARATION,
        wheel_radius=body.WHEEL_RADIUS,
        min_linear_acceleration=-body.ACCELERATION,
        max_linear_acceleration=body.ACCELERATION,
        min_angular_acceleration=-body.TURN_ACCELERATION,
        max_angular_acceleration=body.TURN_ACCELERATION,
        odom_topic=f"/model/{name}/wheel_odometry",
        odom_publish_frequency=1,
    ) + system("OdometryPublisher", odom_publish_frequency=1 / body.CONTROL_PERIOD)


def _battery(name: str) -> str:
    return system(
        "LinearBatteryPlugin",
        battery_name="main",
        voltage=_VOLTS,
        open_circuit_voltage_constant_coef=_VOLTS,
        open_circuit_voltage_linear_coef=0.0,
        resistance=0.0,
        smooth_current_tau=0.02,
        capacity=_AMPERE_HOURS,
        initial_charge=body.INITIAL_CHARGE * _AMPERE_HOURS,
        power_load=body.DRIVING_DRAIN * _VOLTS * _AMPERE_HOURS * 3600,
        stop_power_draining_topic=f"/model/{name}/odometry",
        enable_recharge=True,
        recharge_by_topic=True,
        charging_time=1 / (body.CHARGING_RATE + body.DRIVING_DRAIN) / 3600,
        fix_issue_225=True,
    )


def _gripper(name: str) -> str:
    def servo(joint: str, topic: str, force: float, **gains: float) -> str:
        return system(
            "JointPositionController",
            values(joint_name=joint, topic=f"/model/{name}/{topic}", i_gain=0),
            values(cmd_max=force, cmd_min=-force, **gains),
        )

    fingers = [f"{side}_finger_joint" for side in _SIDES]
    return (
        "".join(servo(joint, "fingers", 10, p_gain=300, d_gain=5) for joint in fingers)
        + servo("lift", "lift", 30, p_gain=500, d_gain=30, cmd_offset=3.5)
        + system(
            "JointStatePublisher",
            *(values(joint_name=joint) for joint in (*fingers, "lift")),
            topic=f"/model/{name}/joint_states",
        )
    )
