<root BTCPP_format="4">
  <BehaviorTree ID="Pick">
    <RetryUntilSuccessful num_attempts="3">
      <Sequence>
        <OpenGripper/>
        <Timeout msec="30000">
          <ApproachObject target="red"/>
        </Timeout>
        <CloseGripper/>
      </Sequence>
    </RetryUntilSuccessful>
  </BehaviorTree>
</root>
