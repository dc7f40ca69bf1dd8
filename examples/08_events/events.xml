<!-- An event suspends the first child of OnEvent, which goes on after the second has run. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Tidy">
    <OnEvent event="doorbell" payload="{visitor}">
      <Sequence>
        <SaySomething message="Tidying"/>
        <Wait wait_duration="1"/>
        <SaySomething message="All tidy"/>
      </Sequence>
      <Sequence>
        <Script code="greeting := 'Come in, ' + visitor"/>
        <SaySomething message="{greeting}"/>
      </Sequence>
    </OnEvent>
  </BehaviorTree>
</root>
