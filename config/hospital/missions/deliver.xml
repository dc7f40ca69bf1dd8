<root BTCPP_format="4">
  <BehaviorTree ID="Deliver">
    <SuspendingSequence>
      <Fallback name="stay charged">
        <CheckBattery min="0.3" low_for="5"/>
        <Recharge until="0.85"/>
      </Fallback>
      <Finally>
        <Sequence name="deliver">
          <OpenGripper name="open"/>
          <ApproachObject name="fetch" target="{item}"/>
          <CloseGripper name="grasp"/>
          <At name="hand over" target="{to}">
            <Ask question="Will {to} take the {item}?" answer="{taken}" timeout="{patience}"/>
            <ScriptCondition name="the item is accepted" code="taken == 'yes'"/>
            <OpenGripper name="release"/>
          </At>
        </Sequence>
        <PutBack/>
      </Finally>
    </SuspendingSequence>
  </BehaviorTree>
  <TreeNodesModel>
    <SubTree ID="Deliver">
      <input_port name="item" choices="medicine;linen;blood">What to fetch</input_port>
      <input_port name="to" type="place">Where it goes</input_port>
      <input_port name="patience" min="1" default="600">Seconds to wait for an answer</input_port>
    </SubTree>
  </TreeNodesModel>
</root>
