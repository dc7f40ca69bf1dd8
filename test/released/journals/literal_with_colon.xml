<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'"/>
      <SubTree ID="Round" note="Ward 3: bed 12"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Round">
    <Sequence>
      <Sleep msec="5000"/>
      <Fallback>
        <SetBlackboard value="{note}" output_key="@read"/>
        <Script code="@read := 'nothing'"/>
      </Fallback>
      <Script code="@trail = @trail .. ' ' .. @read"/>
    </Sequence>
  </BehaviorTree>
</root>
