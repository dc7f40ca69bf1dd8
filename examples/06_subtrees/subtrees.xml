<!-- A subtree has a blackboard of its own. Its caller gives it literals, or lends it keys. -->
<root BTCPP_format="4" main_tree_to_execute="Welcome">
  <include path="greet.xml"/>
  <BehaviorTree ID="Welcome">
    <Sequence>
      <SubTree ID="Greet" guest="Ada" greeting="{first}"/>
      <SubTree ID="Greet" guest="Alan" greeting="{second}"/>
      <Script code="both := first + ' ' + second"/>
      <SaySomething message="{both}"/>
    </Sequence>
  </BehaviorTree>
</root>
