<root BTCPP_format="3" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'"/>
      <Parallel success_threshold="4" failure_threshold="3">
        <Script code="trail += ' par1'"/>
        <AlwaysFailure _onFailure="trail += ' par2'"/>
        <SequenceStar>
          <AlwaysSuccess _skipIf="true"/>
          <Script code="trail += ' star1'"/>
          <Sleep msec="5000" _onSuccess="trail += ' star2'" _onHalted="trail += ' star2-halted'"/>
        </SequenceStar>
        <RetryUntilSuccessful num_attempts="3">
          <ForceFailure>
            <Sleep msec="2000" _onSuccess="trail += ' retry'" _onHalted="trail += ' retry-halted'"/>
          </ForceFailure>
        </RetryUntilSuccessful>
        <Repeat num_cycles="4">
          <Sleep msec="2000" _onSuccess="trail += ' repeat'" _onHalted="trail += ' repeat-halted'"/>
        </Repeat>
        <ForceSuccess>
          <Parallel success_threshold="1" failure_threshold="2">
            <AlwaysFailure _onFailure="trail += ' par3'"/>
            <ForceFailure>
              <Sleep msec="5000" _onSuccess="trail += ' par4'" _onHalted="trail += ' par4-halted'"/>
            </ForceFailure>
            <Sleep msec="9000" _onSuccess="trail += ' par5'" _onHalted="trail += ' par5-halted'"/>
          </Parallel>
        </ForceSuccess>
        <Sleep msec="20000" _onSuccess="trail += ' never'" _onHalted="trail += ' never-halted'"/>
      </Parallel>
    </Sequence>
  </BehaviorTree>
</root>
