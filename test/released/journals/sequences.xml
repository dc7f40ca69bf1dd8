<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'"/>
      <ParallelAll max_failures="-1">
        <Sequence>
          <AlwaysSuccess _skipIf="true"/>
          <Script code="trail += ' seq1'"/>
          <Sleep msec="5000" _onSuccess="trail += ' seq2'" _onHalted="trail += ' seq2-halted'"/>
          <Script code="trail += ' seq3'"/>
        </Sequence>
        <AsyncSequence>
          <AlwaysSuccess _skipIf="true"/>
          <Script code="trail += ' aseq1'"/>
          <Sleep msec="5000" _onSuccess="trail += ' aseq2'" _onHalted="trail += ' aseq2-halted'"/>
          <Script code="trail += ' aseq3'"/>
        </AsyncSequence>
        <SequenceWithMemory>
          <AlwaysSuccess _skipIf="true"/>
          <Script code="trail += ' mem1'"/>
          <Sleep msec="5000" _onSuccess="trail += ' mem2'" _onHalted="trail += ' mem2-halted'"/>
          <Script code="trail += ' mem3'"/>
        </SequenceWithMemory>
        <Fallback>
          <AlwaysSuccess _skipIf="true"/>
          <AlwaysFailure _onFailure="trail += ' fb1'"/>
          <ForceFailure>
            <Sleep msec="5000" _onSuccess="trail += ' fb2'" _onHalted="trail += ' fb2-halted'"/>
          </ForceFailure>
          <Script code="trail += ' fb3'"/>
        </Fallback>
        <AsyncFallback>
          <AlwaysSuccess _skipIf="true"/>
          <AlwaysFailure _onFailure="trail += ' afb1'"/>
          <ForceFailure>
            <Sleep msec="5000" _onSuccess="trail += ' afb2'" _onHalted="trail += ' afb2-halted'"/>
          </ForceFailure>
          <Script code="trail += ' afb3'"/>
        </AsyncFallback>
        <TryCatch>
          <AlwaysSuccess _skipIf="true"/>
          <Script code="trail += ' try1'"/>
          <Sleep msec="5000" _onSuccess="trail += ' try2'" _onHalted="trail += ' try2-halted'"/>
          <Script code="trail += ' never'"/>
        </TryCatch>
        <TryCatch>
          <Script code="trail += ' try3'"/>
          <AlwaysFailure _onFailure="trail += ' try4'"/>
          <Sleep msec="5000" _onSuccess="trail += ' catch'" _onHalted="trail += ' catch-halted'"/>
        </TryCatch>
      </ParallelAll>
    </Sequence>
  </BehaviorTree>
</root>
