gripper: {interface: trigger, open_service: release, close_service: grip}
