<!-- The second child of Finally runs however the first ends, even when it is halted. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Inspect">
    <Fallback>
      <Timeout msec="500">
        <Finally>
          <Sequence>
            <SaySomething message="Lights on"/>
            <Wait name="inspect" wait_duration="60"/>
          </Sequence>
          <SaySomething message="Lights off"/>
        </Finally>
      </Timeout>
      <SaySomething message="That took too long"/>
    </Fallback>
  </BehaviorTree>
</root>
