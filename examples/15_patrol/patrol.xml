<!-- A warehouse patrol that fetches on request, recharges when low, and never loses its place. -->
<root BTCPP_format="4" main_tree_to_execute="Warehouse">
  <BehaviorTree ID="Warehouse">
    <Sequence>
      <!-- A request suspends the patrol. Up to five more can wait their turn. -->
      <OnEvent event="fetch" payload="{wanted}" backlog="5">
        <Repeat name="rounds" num_cycles="2">
          <SubTree ID="Patrol"/>
        </Repeat>
        <Fallback>
          <SubTree ID="Fetch" item="{wanted}"/>
          <SaySomething message="I could not fetch that"/>
        </Fallback>
      </OnEvent>
      <SaySomething message="The patrol is over"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Patrol">
    <ReactiveSequence>
      <SubTree ID="StayCharged"/>
      <!-- ForEach keeps its position when a recharge halts it. -->
      <ForEach items="0.5;1.3;0 | 2.0;1.5;-1.57 | 2.0;-1.5;3.14 | 0.5;-1.3;1.57" item="{waypoint}">
        <ApproachObject name="patrol" target="{waypoint}" stand_off="0"/>
      </ForEach>
    </ReactiveSequence>
  </BehaviorTree>

  <BehaviorTree ID="Fetch">
    <ReactiveSequence>
      <SubTree ID="StayCharged"/>
      <!-- So does SequenceWithMemory: a robot that holds the item does not pick it again. -->
      <SequenceWithMemory>
        <RetryUntilSuccessful num_attempts="3">
          <Sequence>
            <OpenGripper name="open"/>
            <ApproachObject name="approach" target="{item}"/>
            <CloseGripper name="grasp"/>
          </Sequence>
        </RetryUntilSuccessful>
        <!-- It would also keep its place after a failure, so the steps from here on cannot fail. -->
        <Fallback>
          <ApproachObject name="carry" target="drop_off"/>
          <SaySomething message="The way is blocked, so I leave it here"/>
        </Fallback>
        <ForceSuccess>
          <OpenGripper name="release"/>
        </ForceSuccess>
      </SequenceWithMemory>
    </ReactiveSequence>
  </BehaviorTree>

  <BehaviorTree ID="StayCharged">
    <Fallback>
      <CheckBattery min="0.3"/>
      <Recharge until="0.85"/>
    </Fallback>
  </BehaviorTree>
</root>
