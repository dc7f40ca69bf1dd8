<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence>
      <Inverter><CloseGripper/></Inverter>
      <CheckBattery level="{level}"/>
      <OnEvent event="fetch" mode="transfer" payload="{wanted}">
        <ForceFailure><Sleep msec="5000"/></ForceFailure>
        <ScriptCondition code="tries == 3 &amp;&amp; level == 0.5 &amp;&amp; door_open &amp;&amp; wanted == 'red'"/>
      </OnEvent>
    </Sequence>
  </BehaviorTree>
</root>
