<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'"/>
      <ForceSuccess>
        <LoopInt name="waypoints" queue="{route}" value="{stop}">
          <Sequence>
            <Sleep msec="2000"/>
            <Script code="trail = trail .. ' ' .. stop"/>
            <ScriptCondition code="stop != 3"/>
          </Sequence>
        </LoopInt>
      </ForceSuccess>
      <Script code="trail += ' end'"/>
    </Sequence>
  </BehaviorTree>
</root>
