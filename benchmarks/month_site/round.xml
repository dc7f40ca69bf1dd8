<root BTCPP_format="4">
  <BehaviorTree ID="Round">
    <SuspendingSequence>
      <Fallback name="stay charged">
        <CheckBattery min="0.3" low_for="5"/>
        <Recharge until="0.85"/>
      </Fallback>
      <Sequence>
        <ApproachObject target="post_1"/>
        <ApproachObject target="post_2"/>
        <ApproachObject target="post_3"/>
      </Sequence>
    </SuspendingSequence>
  </BehaviorTree>
  <BehaviorTree ID="Nightly">
    <AlwaysSuccess/>
  </BehaviorTree>
</root>
