<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'; count := 0"/>
      <SaySomething message="setting out"/>
      <SubTree ID="Visit" label="hall" times="2" log="{trail}" visits="{count}"/>
      <SubTree ID="Visit" label="lab" times="0.5" log="{trail}" visits="{count}"/>
      <Script code="trail = trail .. ' ' .. count"/>
      <SaySomething message="{trail}"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Visit">
    <Sequence>
      <Script code="_own := label .. '-' .. times"/>
      <Sleep msec="2000"/>
      <Script code="log = log .. ' ' .. _own; visits += 1"/>
      <SubTree ID="Sign" _autoremap="true" by="Ada Lovelace"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Sign">
    <Script code="@trail = @trail .. ' ' .. by .. '/' .. label"/>
  </BehaviorTree>
</root>
