<root BTCPP_format="4" main_tree_to_execute="Visit">
  <BehaviorTree ID="Visit">
    <Sequence>
      <ApproachObject name="drive" target="{place}"/>
      <SaySomething message="{greeting}"/>
    </Sequence>
  </BehaviorTree>
  <TreeNodesModel>
    <SubTree ID="Visit">
      <input_port name="place" type="place" default="door"/>
      <input_port name="greeting" default="Hello"/>
    </SubTree>
  </TreeNodesModel>
</root>
