<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'; numbers := '1;2;3'; flags := 'true;false;true'; lengths := '0.5;1.5;2.5'; words := 'x;y;z'"/>
      <ParallelAll max_failures="-1">
        <Repeat num_cycles="3">
          <Sleep msec="2000" _onSuccess="trail += ' repeat'" _onHalted="trail += ' repeat-halted'"/>
        </Repeat>
        <RetryUntilSuccessful num_attempts="3">
          <ForceFailure>
            <Sleep msec="2000" _onSuccess="trail += ' retry'" _onHalted="trail += ' retry-halted'"/>
          </ForceFailure>
        </RetryUntilSuccessful>
        <Loop count="3">
          <Sleep msec="2000" _onSuccess="trail += ' loop'" _onHalted="trail += ' loop-halted'"/>
        </Loop>
        <ForEach items="hall;lab;office" item="{room}">
          <Sequence>
            <Sleep msec="2000"/>
            <Script code="trail = trail .. ' ' .. room"/>
          </Sequence>
        </ForEach>
        <LoopInt queue="7;8;9" value="{fixed}">
          <Sequence>
            <Sleep msec="2000"/>
            <Script code="trail = trail .. ' ' .. fixed"/>
          </Sequence>
        </LoopInt>
        <LoopInt queue="{numbers}" value="{number}">
          <Sequence>
            <Sleep msec="2000"/>
            <Script code="trail = trail .. ' ' .. number"/>
          </Sequence>
        </LoopInt>
        <LoopBool queue="{flags}" value="{flag}">
          <Sequence>
            <Sleep msec="2000"/>
            <Script code="trail = trail .. ' ' .. flag"/>
          </Sequence>
        </LoopBool>
        <LoopDouble queue="{lengths}" value="{length}">
          <Sequence>
            <Sleep msec="2000"/>
            <Script code="trail = trail .. ' ' .. length"/>
          </Sequence>
        </LoopDouble>
        <LoopString queue="{words}" value="{word}">
          <Sequence>
            <Sleep msec="2000"/>
            <Script code="trail = trail .. ' ' .. word"/>
          </Sequence>
        </LoopString>
        <Sequence>
          <Sleep msec="1000"/>
          <Script code="numbers := '0'; flags := 'false'; lengths := '0'; words := 'changed'"/>
        </Sequence>
      </ParallelAll>
    </Sequence>
  </BehaviorTree>
</root>
