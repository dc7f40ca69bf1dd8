<?xml version="1.0" encoding="UTF-8"?>
<!-- Actions that VDA 5050 defines. A mission of yours with the same ID takes the place of one. -->
<root BTCPP_format="4">
  <BehaviorTree ID="initPosition">
    <InitPosition x="{x}" y="{y}" theta="{theta}"/>
  </BehaviorTree>
  <BehaviorTree ID="startCharging">
    <StartCharging/>
  </BehaviorTree>
  <BehaviorTree ID="stopCharging">
    <StopCharging/>
  </BehaviorTree>
  <TreeNodesModel>
    <SubTree ID="initPosition">
      <input_port name="x" type="double">Metres</input_port>
      <input_port name="y" type="double">Metres</input_port>
      <input_port name="theta" type="double">Radians</input_port>
      <input_port name="mapId" type="string" default="">The name that the state gives the map</input_port>
      <input_port name="lastNodeId" type="string" default="">The node that the robot is on</input_port>
    </SubTree>
  </TreeNodesModel>
</root>
