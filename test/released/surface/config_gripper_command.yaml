gripper: {interface: gripper_command}
battery: {scale: fraction}
