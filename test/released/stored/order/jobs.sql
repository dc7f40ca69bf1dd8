PRAGMA application_id = 1112821073;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE counts (state TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "counts" VALUES('cancelled',0);
INSERT INTO "counts" VALUES('failed',0);
INSERT INTO "counts" VALUES('queued',1);
INSERT INTO "counts" VALUES('running',1);
INSERT INTO "counts" VALUES('succeeded',1);
INSERT INTO "counts" VALUES('suspended',0);
CREATE TABLE events (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, content TEXT NOT NULL);
INSERT INTO "events" VALUES(1,'3d546ffe49904743a8f7f9fc12e3d60b','{"id": "3d546ffe49904743a8f7f9fc12e3d60b", "kind": "job_ended", "time": 1698758794.165784, "message": "Job done succeeded", "job": {"id": "done", "mission": "Nothing", "state": "succeeded", "priority": 0, "inputs": {}, "outputs": {}, "reason": "", "preempt": false, "at": null, "every": null, "submitted": 1698758794.1375475, "started": 1698758794.1521542, "ended": 1698758794.1652024, "questions": [], "journal": "/robot/state/journals/done.db", "until": null, "on": [], "schedule": ""}, "details": {}}');
INSERT INTO "events" VALUES(2,'db02d796bb9341378ad71ead3755e2ab','{"id": "db02d796bb9341378ad71ead3755e2ab", "kind": "job_asks", "time": 1698758797.8823245, "message": "Job order-o1+3 asks: Go on?", "job": {"id": "order-o1+3", "mission": "FollowOrder", "state": "running", "priority": 0, "inputs": {}, "outputs": {}, "reason": "", "preempt": false, "at": null, "every": null, "submitted": 1698758794.2039132, "started": 1698758794.216547, "ended": null, "questions": [{"node": 2, "question": "Go on?", "choices": ["yes", "no"], "deadline": null}], "journal": "/robot/state/journals/order-o1+3.db", "until": null, "on": [], "schedule": ""}, "details": {"node": 2, "question": "Go on?", "choices": ["yes", "no"]}}');
CREATE TABLE jobs (
    id TEXT NOT NULL UNIQUE, mission TEXT NOT NULL, request TEXT NOT NULL, inputs TEXT NOT NULL,
    source TEXT NOT NULL, submitted REAL NOT NULL, number INTEGER PRIMARY KEY,
    reply_to TEXT NOT NULL, priority INTEGER NOT NULL, preempt INTEGER NOT NULL, at REAL,
    every REAL, runs INTEGER NOT NULL, waits INTEGER NOT NULL, state TEXT NOT NULL,
    reason TEXT NOT NULL, outputs TEXT NOT NULL, started REAL, ended REAL,
    has_journal INTEGER NOT NULL, is_open INTEGER NOT NULL, gave_way INTEGER NOT NULL,
    cancelling INTEGER NOT NULL, at_work INTEGER NOT NULL, crashes INTEGER NOT NULL,
    crashes_in_a_row INTEGER NOT NULL, last_step INTEGER NOT NULL
, until REAL, schedule TEXT NOT NULL DEFAULT '', has_ticked INTEGER NOT NULL DEFAULT 0, end_number INTEGER);
INSERT INTO "jobs" VALUES('done','Nothing','cea94c22f7aa630bfa49401f6138f4bb','{}','c835b57eef3e88f64a837403d3c9d351',1.69875879413754749297e+09,1,'4a132b044e614845b9d8a4d0b83d85e0',0,0,NULL,NULL,0,0,'succeeded','','{}',1.69875879415215420725e+09,1.6987587941652023793e+09,1,0,0,0,0,0,0,0,NULL,'',0,1);
INSERT INTO "jobs" VALUES('rounds','Nothing','0487cf696b3ff328d144e432521a8382','{}','c835b57eef3e88f64a837403d3c9d351',1.69875879417071485519e+09,2,'16552fc3adc14e27aa42a96cd1584b3b',0,0,4102471800.0,600.0,0,1,'queued','','{}',NULL,NULL,0,0,0,0,0,0,0,0,4115491200.0,'{"submitted": 1698758794.1707149, "spans_from": 1698758794.1707149, "at": ["date", 4102471800.0], "until": ["date", 4115491200.0], "every": 600.0, "time_of_day": null, "on": [], "start_by": null, "fell_due": 0.0}',0,NULL);
INSERT INTO "jobs" VALUES('order-o1+3','FollowOrder','4e7cd2304527558894c5bb45ea33e539','{}','958242c724ff9a1f2ff90ee9a6ffacc6',1.69875879420391321175e+09,3,'',0,0,NULL,NULL,0,0,'running','','{}',1.69875879421654701235e+09,NULL,1,1,0,0,1,0,0,0,NULL,'',0,NULL);
CREATE TABLE robot (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "robot" VALUES('boot','"00000000-0000-4000-8000-000000000000"');
INSERT INTO "robot" VALUES('cleanups_owed','["order-o1+3"]');
INSERT INTO "robot" VALUES('commits','17');
INSERT INTO "robot" VALUES('loads','[["gripper", null, -1, true, false, "", null, false]]');
INSERT INTO "robot" VALUES('order','{"control": "master", "order_id": "o1", "update_id": 3, "last_node": {"id": "n0", "sequence_id": 0, "released": true, "has_position": true, "x": 0.0, "y": 0.0, "theta": null, "deviation": 0.0, "theta_deviation": 0.0, "edge_id": null, "heading": 0.0, "max_speed": 0.0}, "nodes": [{"id": "n1", "sequence_id": 2, "released": false, "has_position": true, "x": 1.0, "y": 0.0, "theta": null, "deviation": 0.0, "theta_deviation": 0.0, "edge_id": "e1", "heading": 0.0, "max_speed": 0.0}, {"id": "n2", "sequence_id": 4, "released": false, "has_position": true, "x": 2.0, "y": -1.5, "theta": 0.5, "deviation": 0.25, "theta_deviation": 0.125, "edge_id": "e2", "heading": -0.982793723247329, "max_speed": 0.75}], "actions": [{"id": "a", "type": "pick", "blocking": "HARD", "sequence_id": 0, "inputs": {}, "status": "FINISHED", "result": ""}, {"id": "b", "type": "waitForTrigger", "blocking": "SOFT", "sequence_id": 0, "inputs": {}, "status": "RUNNING", "result": ""}, {"id": "c", "type": "Nothing", "blocking": "NONE", "sequence_id": 1, "inputs": {}, "status": "WAITING", "result": ""}], "map_id": "hall", "job": "order-o1+3", "has_grown": false, "is_cancelled": false, "failure": "", "load_id": "box", "load_type": "EPAL"}');
INSERT INTO "robot" VALUES('reserved','"order-o1+3"');
CREATE TABLE sources (digest TEXT PRIMARY KEY, files TEXT NOT NULL);
INSERT INTO "sources" VALUES('c835b57eef3e88f64a837403d3c9d351','{"format": 1, "mission": "Nothing", "files": ["missions/library.xml"], "texts": {"/robot/missions/library.xml": "<root BTCPP_format=\"4\">\n<BehaviorTree ID=\"pick\"><CloseGripper/></BehaviorTree>\n<BehaviorTree ID=\"waitForTrigger\"><Sequence><Ask question=\"Loaded?\"/><Script code=\"count := 41\"/><Ask question=\"Go on?\"/><Script code=\"count += 1\"/></Sequence></BehaviorTree>\n<BehaviorTree ID=\"Nothing\"><AlwaysSuccess/></BehaviorTree>\n<TreeNodesModel><SubTree ID=\"pick\"><input_port name=\"loadId\"/><input_port name=\"loadType\"/></SubTree><SubTree ID=\"waitForTrigger\"><output_port name=\"count\"/></SubTree></TreeNodesModel></root>"}, "identities": {"missions/library.xml": "/robot/missions/library.xml"}, "includes": {}, "has_limits": true}');
INSERT INTO "sources" VALUES('958242c724ff9a1f2ff90ee9a6ffacc6','{"format": 1, "mission": "FollowOrder", "files": ["/opt/bt_mission/config/vda5050/follow_order.xml"], "texts": {"/opt/bt_mission/config/vda5050/follow_order.xml": "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- Carries out a master control''s orders. To change it, copy it to your own missions. -->\n<root BTCPP_format=\"4\">\n  <BehaviorTree ID=\"FollowOrder\">\n    <Finally>\n      <Parallel name=\"work\" success_count=\"1\">\n        <RunOrderActions/>\n        <KeepRunningUntilFailure name=\"route\">\n          <ReactiveSequence>\n            <WaitUntilMayDrive/>\n            <DriveOrder/>\n          </ReactiveSequence>\n        </KeepRunningUntilFailure>\n      </Parallel>\n      <StopOrderActions/>\n    </Finally>\n  </BehaviorTree>\n</root>\n"}, "identities": {"/opt/bt_mission/config/vda5050/follow_order.xml": "/opt/bt_mission/config/vda5050/follow_order.xml"}, "includes": {}, "has_limits": true}');
CREATE INDEX ready ON jobs (priority DESC, number) WHERE state = 'queued' AND NOT waits;
CREATE INDEX urgent ON jobs (priority DESC, number)
    WHERE state = 'queued' AND NOT waits AND preempt;
CREATE INDEX opened ON jobs (priority DESC, number) WHERE is_open;
CREATE TRIGGER added AFTER INSERT ON jobs BEGIN
    UPDATE counts SET count = count + 1 WHERE state = new.state;
END;
CREATE TRIGGER moved AFTER UPDATE OF state ON jobs BEGIN
    UPDATE counts SET count = count - 1 WHERE state = old.state;
    UPDATE counts SET count = count + 1 WHERE state = new.state;
END;
CREATE INDEX timed ON jobs (at, priority, preempt, until, reason) WHERE waits;
CREATE INDEX series ON jobs (number) WHERE waits AND every IS NOT NULL;
CREATE INDEX expiring ON jobs (until) WHERE state = 'queued' AND until IS NOT NULL;
CREATE INDEX unfinished ON jobs (number, state, mission, ended) WHERE ended IS NULL;
CREATE INDEX finished ON jobs (end_number) WHERE end_number IS NOT NULL;
CREATE INDEX by_state ON jobs (state, end_number, ended) WHERE end_number IS NOT NULL;
CREATE INDEX by_mission ON jobs (mission, state, end_number, ended) WHERE end_number IS NOT NULL;
CREATE INDEX prunable ON jobs (end_number) WHERE has_journal AND NOT is_open;
COMMIT;
