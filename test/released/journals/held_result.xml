<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'"/>
      <Timeout msec="2000">
        <Finally timeout="9">
          <Sleep msec="9000" _onSuccess="trail += ' cut'" _onHalted="trail += ' cut-halted'"/>
          <Sleep msec="4000" _onSuccess="trail += ' clean-up'" _onHalted="trail += ' clean-up-halted'"/>
        </Finally>
      </Timeout>
    </Sequence>
  </BehaviorTree>
</root>
