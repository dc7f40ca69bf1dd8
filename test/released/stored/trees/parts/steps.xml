<root BTCPP_format="4">
  <include path="rest.xml"/>
  <BehaviorTree ID="Step">
    <Sequence>
      <Script code="trail += letter"/>
      <SubTree ID="Rest"/>
    </Sequence>
  </BehaviorTree>
  <TreeNodesModel>
    <SubTree ID="Step">
      <inout_port name="trail"/>
      <input_port name="letter" default="b"/>
    </SubTree>
  </TreeNodesModel>
</root>
