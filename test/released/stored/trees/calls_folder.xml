<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'a'"/>
      <SubTree ID="Visit" trail="{trail}"/>
      <SubTree ID="Pause"/>
      <SubTree ID="Visit" name="again" trail="{trail}" letter="c"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Pause"><Sleep msec="500"/></BehaviorTree>
</root>
