<root BTCPP_format="4">
  <BehaviorTree ID="Types">
    <OnEvent event="call" payload="{heard}" backlog="2">
      <Remember><Sleep msec="2000"/></Remember>
      <Sleep msec="2000"/>
    </OnEvent>
  </BehaviorTree>
</root>
