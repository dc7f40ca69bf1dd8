<root BTCPP_format="4">
  <BehaviorTree ID="Tea">
    <Sequence>
      <Brew seconds="2" drink="{cup}"/>
      <SaySomething message="{cup}"/>
    </Sequence>
  </BehaviorTree>
</root>
