<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'"/>
      <ParallelAll max_failures="-1">
        <Parallel success_count="2" failure_count="2">
          <Script code="trail += ' par1'"/>
          <AlwaysFailure _onFailure="trail += ' par2'"/>
          <Sleep msec="5000" _onSuccess="trail += ' par3'" _onHalted="trail += ' par3-halted'"/>
          <Sleep msec="9000" _onSuccess="trail += ' par4'" _onHalted="trail += ' par4-halted'"/>
        </Parallel>
        <Parallel success_count="1" failure_count="2">
          <AlwaysFailure _onFailure="trail += ' par5'"/>
          <ForceFailure>
            <Sleep msec="5000" _onSuccess="trail += ' par6'" _onHalted="trail += ' par6-halted'"/>
          </ForceFailure>
          <Sleep msec="9000" _onSuccess="trail += ' par7'" _onHalted="trail += ' par7-halted'"/>
        </Parallel>
        <Fallback>
          <ParallelAll max_failures="2">
            <Script code="trail += ' all1'"/>
            <AlwaysFailure _onFailure="trail += ' all2'"/>
            <ForceFailure>
              <Sleep msec="5000" _onSuccess="trail += ' all3'" _onHalted="trail += ' all3-halted'"/>
            </ForceFailure>
          </ParallelAll>
          <Script code="trail += ' all-failed'"/>
        </Fallback>
        <PipelineSequence>
          <RateController hz="0.2">
            <Script code="trail += ' rate'"/>
          </RateController>
          <Sleep msec="4000" _onSuccess="trail += ' pipe'" _onHalted="trail += ' pipe-halted'"/>
        </PipelineSequence>
        <RecoveryNode number_of_retries="2">
          <AlwaysFailure _onFailure="trail += ' task'"/>
          <Sleep msec="2000" _onSuccess="trail += ' recover'" _onHalted="trail += ' recover-halted'"/>
        </RecoveryNode>
        <RoundRobin>
          <AlwaysFailure _onFailure="trail += ' rr1'"/>
          <ForceFailure>
            <Sleep msec="5000" _onSuccess="trail += ' rr2'" _onHalted="trail += ' rr2-halted'"/>
          </ForceFailure>
          <AlwaysFailure _onFailure="trail += ' rr3'"/>
        </RoundRobin>
      </ParallelAll>
    </Sequence>
  </BehaviorTree>
</root>
