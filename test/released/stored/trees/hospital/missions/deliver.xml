<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4">
  <BehaviorTree ID="Deliver">
    <Sequence>
      <!-- A misspelt name fails here, before the robot moves. -->
      <TransformPose name="look up the destination" input_pose="{to}" output_pose="{destination}"/>
      <TransformPose name="look up the item" input_pose="{item}"/>
      <!-- The gripper is empty on this drive, so an urgent job may take over. -->
      <SubTree ID="GoTo" name="go to the item" target="{item}"/>
      <!-- From here on it must wait: the robot can carry only one item. -->
      <Uninterruptible>
        <Sequence>
          <SubTree ID="PutBack" name="put back what an earlier job left"/>
          <Finally timeout="600">
            <Sequence>
              <SubTree ID="PickUp" item="{item}"/>
              <ReactiveSequence name="hand over">
                <SubTree ID="BeAt" pose="{destination}"/>
                <Sequence>
                  <CloseGripper name="still holding it"/>
                  <Ask question="Will {to} take the {item}?" answer="{taken}" timeout="{patience}"/>
                  <ScriptCondition name="the item is accepted" code="taken == 'yes'"/>
                  <OpenGripper name="release" _onSuccess="@carrying := false"/>
                </Sequence>
              </ReactiveSequence>
            </Sequence>
            <!-- After a no, no answer, a fault or a cancel, the item goes back. -->
            <SubTree ID="PutBack"/>
          </Finally>
        </Sequence>
      </Uninterruptible>
    </Sequence>
  </BehaviorTree>
  <TreeNodesModel>
    <SubTree ID="Deliver">
      <input_port name="item" type="std::string">medicine, linen or blood</input_port>
      <input_port name="to" type="std::string">The place that it goes to</input_port>
      <input_port name="patience" type="double" default="600">Seconds to wait for an answer</input_port>
    </SubTree>
  </TreeNodesModel>
</root>
