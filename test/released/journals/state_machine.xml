<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'"/>
      <ParallelAll max_failures="-1">
        <StateMachine state="{mode}" payload="{order}" transitions="boot -> idle on SUCCESS; idle -> work on order; work -> SUCCESS on SUCCESS">
          <Sequence name="boot">
            <Script code="trail += ' boot'"/>
          </Sequence>
          <Sequence name="idle">
            <Script code="trail += ' idle'"/>
          </Sequence>
          <Sequence name="work">
            <Sleep msec="2000"/>
            <Script code="trail = trail .. ' ' .. mode"/>
            <Script code="trail = trail .. ' ' .. order"/>
          </Sequence>
        </StateMachine>
        <StateMachine transitions="rest -> SUCCESS on wake">
          <Sequence name="rest">
            <Script code="trail += ' rest'"/>
          </Sequence>
        </StateMachine>
        <Sequence>
          <Sleep msec="3000"/>
          <FireEvent event="order" payload="tea"/>
          <Sleep msec="1000"/>
          <FireEvent event="wake" payload=""/>
        </Sequence>
      </ParallelAll>
    </Sequence>
  </BehaviorTree>
</root>
