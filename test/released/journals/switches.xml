<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := 'start'; pick := 2"/>
      <ParallelAll max_failures="-1">
        <Switch2 variable="{pick}" case_1="1" case_2="2">
          <AlwaysFailure/>
          <Sleep msec="5000" _onSuccess="trail += ' case2'" _onHalted="trail += ' case2-halted'"/>
          <Sleep msec="1000" _onSuccess="trail += ' default2'" _onHalted="trail += ' default2-halted'"/>
        </Switch2>
        <Switch3 variable="{pick}" case_1="1" case_2="2" case_3="3">
          <AlwaysFailure/>
          <Sleep msec="5000" _onSuccess="trail += ' case3'" _onHalted="trail += ' case3-halted'"/>
          <AlwaysFailure/>
          <Sleep msec="1000" _onSuccess="trail += ' default3'" _onHalted="trail += ' default3-halted'"/>
        </Switch3>
        <Switch4 variable="{pick}" case_1="1" case_2="2" case_3="3" case_4="4">
          <AlwaysFailure/>
          <Sleep msec="5000" _onSuccess="trail += ' case4'" _onHalted="trail += ' case4-halted'"/>
          <AlwaysFailure/>
          <AlwaysFailure/>
          <Sleep msec="1000" _onSuccess="trail += ' default4'" _onHalted="trail += ' default4-halted'"/>
        </Switch4>
        <Switch5 variable="{pick}" case_1="1" case_2="2" case_3="3" case_4="4" case_5="5">
          <AlwaysFailure/>
          <Sleep msec="5000" _onSuccess="trail += ' case5'" _onHalted="trail += ' case5-halted'"/>
          <AlwaysFailure/>
          <AlwaysFailure/>
          <AlwaysFailure/>
          <Sleep msec="1000" _onSuccess="trail += ' default5'" _onHalted="trail += ' default5-halted'"/>
        </Switch5>
        <Switch6 variable="{pick}" case_1="1" case_2="2" case_3="3" case_4="4" case_5="5" case_6="6">
          <AlwaysFailure/>
          <Sleep msec="5000" _onSuccess="trail += ' case6'" _onHalted="trail += ' case6-halted'"/>
          <AlwaysFailure/>
          <AlwaysFailure/>
          <AlwaysFailure/>
          <AlwaysFailure/>
          <Sleep msec="1000" _onSuccess="trail += ' default6'" _onHalted="trail += ' default6-halted'"/>
        </Switch6>
        <Sequence>
          <Sleep msec="3000"/>
          <Script code="pick = 9"/>
        </Sequence>
      </ParallelAll>
    </Sequence>
  </BehaviorTree>
</root>
