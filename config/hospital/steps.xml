<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4">
  <!-- A low battery interrupts only drives, since a drive can start again from anywhere. -->
  <BehaviorTree ID="GoTo">
    <SuspendingSequence>
      <Fallback name="stay charged">
        <CheckBattery min="0.3" low_for="5"/>
        <Recharge until="0.85"/>
      </Fallback>
      <ApproachObject name="drive" target="{target}"/>
    </SuspendingSequence>
  </BehaviorTree>

  <!-- First in a ReactiveSequence, it holds the rest back until the robot is at the pose.
       So a robot that was moved during a pause or a restart drives back, and repeats the rest. -->
  <BehaviorTree ID="BeAt">
    <Fallback>
      <!-- The simulator's odometry is on the map. On a real robot, use <IsNear target="{pose}"/>. -->
      <ScriptCondition name="within 0.5 m" code="
          dx := @robot.x - pose.pose.position.x;
          dy := @robot.y - pose.pose.position.y;
          dx * dx + dy * dy &lt; 0.5 * 0.5"/>
      <SubTree ID="GoTo" target="{pose}"/>
    </Fallback>
  </BehaviorTree>

  <BehaviorTree ID="PickUp">
    <RetryUntilSuccessful num_attempts="3">
      <Sequence>
        <OpenGripper name="open" _onSuccess="@carrying := false"/>
        <SubTree ID="GoTo" target="{item}"/>
        <TransformPose name="note where it lay" input_pose="{item}" output_pose="{@shelf}"/>
        <!-- Set first, since a cancel may come while the fingers close. -->
        <Script code="@carrying := true"/>
        <ReactiveSequence>
          <SubTree ID="BeAt" pose="{@shelf}"/>
          <CloseGripper name="grasp"/>
        </ReactiveSequence>
      </Sequence>
    </RetryUntilSuccessful>
  </BehaviorTree>

  <BehaviorTree ID="PutBack">
    <ReactiveSequence _successIf="!@carrying">
      <SubTree ID="BeAt" pose="{@shelf}"/>
      <OpenGripper name="put back" _onSuccess="@carrying := false"/>
    </ReactiveSequence>
  </BehaviorTree>
</root>
