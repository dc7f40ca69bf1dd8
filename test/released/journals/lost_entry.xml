<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'"/>
      <Sleep msec="5000" _onSuccess="trail += ' done'" _onHalted="trail += ' done-halted'"/>
    </Sequence>
  </BehaviorTree>
</root>
