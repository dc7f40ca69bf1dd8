<!-- A hand-over that waits for a door, asks a person, and cannot be pre-empted in the middle. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Handover">
    <Sequence>
      <WaitForEvent event="door_open" payload="{ward}"/>
      <Uninterruptible>
        <Sequence>
          <OpenGripper/>
          <Ask question="Has {ward} taken the parcel?" answer="{taken}" timeout="60"/>
          <SaySomething message="Thank you" _skipIf="taken != 'yes'"/>
        </Sequence>
      </Uninterruptible>
    </Sequence>
  </BehaviorTree>
</root>
