<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'"/>
      <ParallelAll max_failures="-1">
        <Sequence>
          <Sleep msec="5000"/>
          <Script code="trail += ' sleep'"/>
        </Sequence>
        <Sequence>
          <Wait wait_duration="6"/>
          <Script code="trail += ' wait'"/>
        </Sequence>
        <Delay delay_msec="7000">
          <Script code="trail += ' delay'"/>
        </Delay>
        <Timeout msec="8000">
          <Sleep msec="20000" _onSuccess="trail += ' slow'" _onHalted="trail += ' slow-halted'"/>
        </Timeout>
        <Loop count="9">
          <Cooldown seconds="5">
            <Script code="trail += ' cool'"/>
          </Cooldown>
        </Loop>
      </ParallelAll>
    </Sequence>
  </BehaviorTree>
</root>
