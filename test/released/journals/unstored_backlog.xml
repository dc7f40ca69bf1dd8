<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'"/>
      <ParallelAll max_failures="-1">
        <OnEvent name="orders" event="order" backlog="1">
          <Sleep msec="4000" _onSuccess="trail += ' body'" _onHalted="trail += ' body-halted'"/>
          <Sleep msec="4000" _onSuccess="trail += ' handler'" _onHalted="trail += ' handler-halted'"/>
        </OnEvent>
        <Sequence>
          <Sleep msec="1000"/>
          <FireEvent event="order" payload="plain"/>
          <FireEvent event="order" payload="{handle}"/>
        </Sequence>
      </ParallelAll>
    </Sequence>
  </BehaviorTree>
</root>
