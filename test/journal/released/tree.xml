<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="trail := ''; laps := 0"/>
      <SetBlackboard output_key="shelf" value="top"/>
      <Timeout msec="60000">
        <Finally>
          <Repeat num_cycles="2">
            <ForEach items="a;b;c" item="{place}">
              <SubTree ID="Visit" where="{place}" trail="{trail}"/>
            </ForEach>
          </Repeat>
          <Script code="trail := trail .. '.' .. shelf"/>
        </Finally>
      </Timeout>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Visit">
    <Sequence>
      <Script code="note := where .. where"/>
      <Wait wait_duration="4"/>
      <Script code="trail := trail .. note"/>
    </Sequence>
  </BehaviorTree>
</root>
