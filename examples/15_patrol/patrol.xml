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
          <!-- Even a malformed request only fails. -->
          <Attempt>
            <SubTree ID="Fetch" item="{wanted}"/>
          </Attempt>
          <Sequence>
            <SaySomething message="I could not fetch that"/>
            <PutBack/>
          </Sequence>
        </Fallback>
      </OnEvent>
      <SaySomething message="The patrol is over"/>
    </Sequence>
  </BehaviorTree>

  <!-- Each has its own guard. A suspended OnEvent would take no requests during a recharge. -->
  <BehaviorTree ID="Patrol">
    <SuspendingSequence>
      <SubTree ID="StayCharged"/>
      <ForEach items="0.5;1.3;0 | 2.0;1.5;-1.57 | 2.0;-1.5;3.14 | 0.5;-1.3;1.57" item="{waypoint}">
        <ApproachObject name="patrol" target="{waypoint}" stand_off="0"/>
      </ForEach>
    </SuspendingSequence>
  </BehaviorTree>

  <BehaviorTree ID="Fetch">
    <SuspendingSequence>
      <SubTree ID="StayCharged"/>
      <Sequence>
        <RetryUntilSuccessful num_attempts="3">
          <Sequence>
            <OpenGripper name="open"/>
            <ApproachObject name="approach" target="{item}"/>
            <CloseGripper name="grasp"/>
          </Sequence>
        </RetryUntilSuccessful>
        <ApproachObject name="carry" target="drop_off"/>
        <OpenGripper name="release"/>
      </Sequence>
    </SuspendingSequence>
  </BehaviorTree>

  <BehaviorTree ID="StayCharged">
    <Fallback>
      <CheckBattery min="0.3"/>
      <Recharge until="0.85"/>
    </Fallback>
  </BehaviorTree>
</root>
