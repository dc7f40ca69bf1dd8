<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'; news := 1; news += 1; scrap := 'paper'"/>
      <ParallelAll max_failures="-1">
        <Sequence>
          <SetExpiring output_key="door" value="open" lifetime="5" fallback="unknown"/>
          <SetExpiring output_key="glimpse" value="cat" lifetime="5"/>
          <SetExpiring output_key="licence" value="valid" lifetime="1e10" fallback="lapsed"/>
          <Sleep msec="1000"/>
          <UnsetBlackboard key="scrap"/>
          <Sleep msec="6000"/>
          <Script code="trail = trail .. ' ' .. door"/>
          <Script code="trail = trail .. ' ' .. licence"/>
          <Fallback>
            <WasEntryUpdated entry="scrap"/>
            <Script code="trail += ' unset'"/>
          </Fallback>
        </Sequence>
        <Loop count="9">
          <Sequence>
            <WasEntryUpdated entry="news"/>
            <Script code="trail += ' updated'"/>
          </Sequence>
        </Loop>
        <Repeat num_cycles="2">
          <WaitValueUpdate entry="news">
            <Sleep msec="4000" _onSuccess="trail += ' awaited'" _onHalted="trail += ' awaited-halted'"/>
          </WaitValueUpdate>
        </Repeat>
        <Loop count="2">
          <SkipUnlessUpdated entry="news">
            <Sleep msec="4000" _onSuccess="trail += ' unskipped'" _onHalted="trail += ' unskipped-halted'"/>
          </SkipUnlessUpdated>
        </Loop>
        <Sequence>
          <Sleep msec="6000"/>
          <Script code="news += 1"/>
        </Sequence>
      </ParallelAll>
    </Sequence>
  </BehaviorTree>
</root>
