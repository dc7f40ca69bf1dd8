<root BTCPP_format="4">
  <BehaviorTree ID="Doubling">
    <Sequence>
      <Script code="half := 21"/>
      <Double number="{half}" doubled="{whole}"/>
      <SaySomething message="{whole}"/>
    </Sequence>
  </BehaviorTree>
</root>
