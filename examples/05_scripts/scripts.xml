<!-- Scripts compute with the blackboard, and attach conditions to any node. -->
<root BTCPP_format="4">
  <BehaviorTree ID="CountBoxes">
    <Sequence>
      <Script code="boxes := 0"/>
      <Repeat num_cycles="3">
        <SaySomething message="One more box" _onSuccess="boxes += 1"/>
      </Repeat>
      <SaySomething message="The shelf is empty" _skipIf="boxes > 0"/>
      <Script code="report := 'Counted ' .. boxes .. ' boxes'"/>
      <SaySomething message="{report}"/>
    </Sequence>
  </BehaviorTree>
</root>
