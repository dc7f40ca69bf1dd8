<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4" main_tree_to_execute="PickAndDeliver">
  <BehaviorTree ID="PickAndDeliver">
    <Sequence name="mission">
      <!-- The battery is checked on every tick. A recharge suspends the work, which then goes on. -->
      <SuspendingSequence name="work while charged">
        <Fallback name="stay charged">
          <CheckBattery min="0.3"/>
          <Recharge until="0.85"/>
        </Fallback>
        <ForEach items="red;green;blue" item="{item}">
          <Sequence name="deliver">
            <RetryUntilSuccessful name="pick" num_attempts="3">
              <Sequence name="grasp">
                <OpenGripper/>
                <ApproachObject name="fetch" target="{item}"/>
                <CloseGripper/>
              </Sequence>
            </RetryUntilSuccessful>
            <ApproachObject name="carry" target="drop_off"/>
            <OpenGripper name="release"/>
          </Sequence>
        </ForEach>
      </SuspendingSequence>
      <SaySomething message="Everything is delivered"/>
    </Sequence>
  </BehaviorTree>
</root>
