<root BTCPP_format="4">
  <BehaviorTree ID="Rest">
    <Action ID="Sleep" name="&lt;厨房 &amp; &quot;hall&quot;&gt;" msec="2000"/>
  </BehaviorTree>
</root>
