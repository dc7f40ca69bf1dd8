<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'"/>
      <ParallelAll max_failures="-1">
        <OnEvent event="fetch" payload="{wanted}" backlog="2">
          <Sequence>
            <Script code="trail += ' body'"/>
            <Sleep msec="4000" _onSuccess="trail += ' timer'" _onHalted="trail += ' timer-halted'"/>
          </Sequence>
          <Sequence>
            <Sleep msec="3000"/>
            <Script code="trail = trail .. ' ' .. wanted"/>
          </Sequence>
        </OnEvent>
        <OnEvent event="alarm" mode="transfer">
          <Sleep msec="9000" _onSuccess="trail += ' left'" _onHalted="trail += ' left-halted'"/>
          <Sleep msec="4000" _onSuccess="trail += ' transferred'" _onHalted="trail += ' transferred-halted'"/>
        </OnEvent>
        <OnEvent event="last" once="true" backlog="1">
          <Sequence>
            <Script code="trail += ' ended'"/>
            <FireEvent event="last" payload=""/>
          </Sequence>
          <Sleep msec="5000" _onSuccess="trail += ' after-body'" _onHalted="trail += ' after-body-halted'"/>
        </OnEvent>
        <Sequence>
          <Sleep msec="1000"/>
          <FireEvent event="fetch" payload="red"/>
          <FireEvent event="fetch" payload="green"/>
          <FireEvent event="fetch" payload="blue"/>
          <FireEvent event="alarm" payload=""/>
          <Sleep msec="3000"/>
          <FireEvent event="last" payload=""/>
        </Sequence>
      </ParallelAll>
    </Sequence>
  </BehaviorTree>
</root>
