<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'; late := 0"/>
      <ParallelAll max_failures="-1">
        <IfThenElse>
          <ScriptCondition code="late"/>
          <Script code="trail += ' never'"/>
          <Sleep msec="5000" _onSuccess="trail += ' else'" _onHalted="trail += ' else-halted'"/>
        </IfThenElse>
        <HighestScore scores="late; 0.5">
          <Script code="trail += ' never'"/>
          <Sleep msec="5000" _onSuccess="trail += ' score'" _onHalted="trail += ' score-halted'"/>
        </HighestScore>
        <Precondition if="!late">
          <Sleep msec="5000" _onSuccess="trail += ' open'" _onHalted="trail += ' open-halted'"/>
        </Precondition>
        <RandomChoice>
          <Sleep msec="5000" _onSuccess="trail += ' choice0'" _onHalted="trail += ' choice0-halted'"/>
          <Sleep msec="5000" _onSuccess="trail += ' choice1'" _onHalted="trail += ' choice1-halted'"/>
          <Sleep msec="5000" _onSuccess="trail += ' choice2'" _onHalted="trail += ' choice2-halted'"/>
          <Sleep msec="5000" _onSuccess="trail += ' choice3'" _onHalted="trail += ' choice3-halted'"/>
        </RandomChoice>
        <RandomSequence>
          <Sleep msec="2000" _onSuccess="trail += ' rs0'" _onHalted="trail += ' rs0-halted'"/>
          <Sleep msec="2000" _onSuccess="trail += ' rs1'" _onHalted="trail += ' rs1-halted'"/>
          <Sleep msec="2000" _onSuccess="trail += ' rs2'" _onHalted="trail += ' rs2-halted'"/>
          <Sleep msec="2000" _onSuccess="trail += ' rs3'" _onHalted="trail += ' rs3-halted'"/>
        </RandomSequence>
        <RandomFallback>
          <ForceFailure>
            <Sleep msec="2000" _onSuccess="trail += ' rf0'" _onHalted="trail += ' rf0-halted'"/>
          </ForceFailure>
          <ForceFailure>
            <Sleep msec="2000" _onSuccess="trail += ' rf1'" _onHalted="trail += ' rf1-halted'"/>
          </ForceFailure>
          <ForceFailure>
            <Sleep msec="2000" _onSuccess="trail += ' rf2'" _onHalted="trail += ' rf2-halted'"/>
          </ForceFailure>
          <ForceFailure>
            <Sleep msec="2000" _onSuccess="trail += ' rf3'" _onHalted="trail += ' rf3-halted'"/>
          </ForceFailure>
        </RandomFallback>
        <Repeat num_cycles="3">
          <Sequence>
            <RunOnce>
              <Script code="trail += ' once'"/>
            </RunOnce>
            <Sleep msec="2000"/>
          </Sequence>
        </Repeat>
        <Sequence>
          <Sleep msec="1000"/>
          <Script code="late = 1"/>
        </Sequence>
      </ParallelAll>
    </Sequence>
  </BehaviorTree>
</root>
