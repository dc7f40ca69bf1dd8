"""The process that puts a robot under a master control: VDA 5050 over MQTT."""
