<!-- Each child is a state. Events, results and conditions move between them. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Door">
    <Sequence>
      <Script code="visits := 0"/>
      <StateMachine transitions="
          closed -> open on knock do (visits += 1);
          open -> SUCCESS on SUCCESS if (visits >= 2);
          open -> closed on SUCCESS">
        <SaySomething name="closed" message="The door is closed"/>
        <Sequence name="open">
          <SaySomething message="The door is open"/>
          <Wait wait_duration="0.3"/>
        </Sequence>
      </StateMachine>
    </Sequence>
  </BehaviorTree>
</root>
