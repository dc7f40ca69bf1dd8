<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'; stop := false"/>
      <ParallelAll max_failures="-1">
        <Finally>
          <AlwaysFailure _onFailure="trail += ' body'"/>
          <Sleep msec="5000" _onSuccess="trail += ' after-failure'" _onHalted="trail += ' after-failure-halted'"/>
        </Finally>
        <Sequence>
          <ForceSuccess>
            <Timeout msec="2000">
              <Finally timeout="4">
                <Sleep msec="9000" _onSuccess="trail += ' cut'" _onHalted="trail += ' cut-halted'"/>
                <Sequence>
                  <Sleep msec="2000" _onSuccess="trail += ' handed-over'" _onHalted="trail += ' handed-over-halted'"/>
                  <Sleep msec="9000" _onSuccess="trail += ' too-slow'" _onHalted="trail += ' too-slow-halted'"/>
                </Sequence>
              </Finally>
            </Timeout>
          </ForceSuccess>
          <Sleep msec="6000" _onSuccess="trail += ' next'" _onHalted="trail += ' next-halted'"/>
        </Sequence>
        <ReactiveSequence>
          <ScriptCondition code="!stop"/>
          <Finally>
            <Sleep msec="9000" _onSuccess="trail += ' begun'" _onHalted="trail += ' begun-halted'"/>
            <Script code="trail += ' due'"/>
          </Finally>
        </ReactiveSequence>
        <Sequence>
          <Sleep msec="3000"/>
          <Script code="stop = true"/>
        </Sequence>
      </ParallelAll>
    </Sequence>
  </BehaviorTree>
</root>
