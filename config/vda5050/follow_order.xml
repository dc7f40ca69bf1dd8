<?xml version="1.0" encoding="UTF-8"?>
<!-- Carries out a master control's orders. To change it, copy it to your own missions. -->
<root BTCPP_format="4">
  <BehaviorTree ID="FollowOrder">
    <Finally>
      <Parallel name="work" success_count="1">
        <RunOrderActions/>
        <KeepRunningUntilFailure name="route">
          <ReactiveSequence>
            <WaitUntilMayDrive/>
            <DriveOrder/>
          </ReactiveSequence>
        </KeepRunningUntilFailure>
      </Parallel>
      <StopOrderActions/>
    </Finally>
  </BehaviorTree>
</root>
