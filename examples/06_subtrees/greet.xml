<root BTCPP_format="4">
  <BehaviorTree ID="Greet">
    <Script code="greeting := 'Hello, ' + guest + '!'"/>
  </BehaviorTree>
</root>
