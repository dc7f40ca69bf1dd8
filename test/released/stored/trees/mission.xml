<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4" main_tree_to_execute="PickAndDeliver">
  <BehaviorTree ID="PickAndDeliver">
    <Sequence name="mission">
      <!-- When it fails, Attempt forgets the places below: the next run starts at the top. -->
      <Attempt>
        <!-- The battery is checked on every tick. When it is low, the work below is halted. -->
        <ReactiveSequence name="work while charged">
          <Fallback name="stay charged">
            <CheckBattery min="0.3"/>
            <Recharge until="0.85"/>
          </Fallback>
          <!-- ForEach and SequenceWithMemory keep their place, so the work goes on. -->
          <ForEach items="red;green;blue" item="{item}">
            <SequenceWithMemory name="deliver">
              <RetryUntilSuccessful name="pick" num_attempts="3">
                <Sequence name="grasp">
                  <OpenGripper/>
                  <ApproachObject name="fetch" target="{item}"/>
                  <CloseGripper/>
                </Sequence>
              </RetryUntilSuccessful>
              <Sequence name="place">
                <ApproachObject name="carry" target="drop_off"/>
                <OpenGripper name="release"/>
              </Sequence>
            </SequenceWithMemory>
          </ForEach>
        </ReactiveSequence>
      </Attempt>
      <SaySomething message="Everything is delivered"/>
    </Sequence>
  </BehaviorTree>
</root>
