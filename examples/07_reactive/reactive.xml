<!-- A ReactiveSequence asks its first child again on every tick, and halts the drive if need be. -->
<root BTCPP_format="4">
  <BehaviorTree ID="DriveWhileCharged">
    <ReactiveSequence>
      <Fallback>
        <CheckBattery min="0.3"/>
        <Recharge until="0.85"/>
      </Fallback>
      <ApproachObject target="drop_off"/>
    </ReactiveSequence>
  </BehaviorTree>
</root>
