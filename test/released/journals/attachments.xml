<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'; late := false; cut := false; stop := false"/>
      <ParallelAll max_failures="-1">
        <Sleep msec="5000" _skipIf="late" _post="trail += ' own-progress'"/>
        <Inverter _failureIf="late" _onFailure="trail += ' no-progress'">
          <Sleep msec="5000"/>
        </Inverter>
        <Repeat num_cycles="9" _while="!stop" _onHalted="trail += ' repeat-halted'">
          <Sleep msec="2000" _onSuccess="trail += ' lap'" _onHalted="trail += ' lap-halted'"/>
        </Repeat>
        <ReactiveSequence>
          <Sequence _successIf="stop" _onSuccess="trail += ' skipped-sequence'" _onHalted="trail += ' never'">
            <AlwaysSuccess _skipIf="true"/>
          </Sequence>
          <ForceSuccess _successIf="stop" _onSuccess="trail += ' skipped-decorator'" _onHalted="trail += ' never'">
            <AlwaysSuccess _skipIf="true"/>
          </ForceSuccess>
          <Sleep msec="6000"/>
        </ReactiveSequence>
        <ReactiveSequence>
          <ScriptCondition code="!cut"/>
          <ForceSuccess _onHalted="trail += ' never'">
            <AlwaysSuccess _skipIf="true"/>
          </ForceSuccess>
          <Sequence _onHalted="trail += ' never'">
            <AlwaysSuccess _skipIf="true"/>
          </Sequence>
          <Sleep msec="9000" _onSuccess="trail += ' guarded'" _onHalted="trail += ' guarded-halted'"/>
        </ReactiveSequence>
        <Sequence>
          <Sleep msec="1000"/>
          <Script code="late = true"/>
          <Sleep msec="2000"/>
          <Script code="cut = true"/>
          <Sleep msec="2000"/>
          <Script code="stop = true"/>
        </Sequence>
      </ParallelAll>
    </Sequence>
  </BehaviorTree>
</root>
