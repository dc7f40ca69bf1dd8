<root BTCPP_format="4">
  <BehaviorTree ID="Visit">
    <Sequence>
      <Script code="trail += letter"/>
      <SubTree ID="Pause"/>
    </Sequence>
  </BehaviorTree>
  <!-- The caller has a tree of this name too. -->
  <BehaviorTree ID="Pause"><Sleep msec="2000"/></BehaviorTree>
  <TreeNodesModel>
    <SubTree ID="Visit">
      <inout_port name="trail"/>
      <input_port name="letter" default="b"/>
    </SubTree>
  </TreeNodesModel>
</root>
