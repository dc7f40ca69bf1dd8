<root BTCPP_format="4" main_tree_to_execute="Main">
  <include path="parts/steps.xml"/>
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'a'"/>
      <SubTree ID="Step" trail="{trail}"/>
      <SubTree ID="Step" name="again" trail="{trail}" letter="c"/>
      <SubTree ID="Rest" _autoremap="true" _skipIf="trail == ''"/>
    </Sequence>
  </BehaviorTree>
</root>
