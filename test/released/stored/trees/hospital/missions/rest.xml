<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4">
  <BehaviorTree ID="Rest">
    <Recharge until="0.95"/>
  </BehaviorTree>
</root>
