gripper: {interface: set_bool, service: grip}
