PRAGMA application_id = 1112821066;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE consumed (
        board INTEGER, key TEXT, items INTEGER NOT NULL, writes INTEGER NOT NULL,
        wall REAL NOT NULL, PRIMARY KEY (board, key)
    ) WITHOUT ROWID;
CREATE TABLE entries (
        board INTEGER, key TEXT, value TEXT, lost TEXT NOT NULL, type TEXT NOT NULL,
        declared INTEGER NOT NULL, writes INTEGER NOT NULL, age REAL NOT NULL, lifetime REAL,
        fallback TEXT, wall REAL NOT NULL, PRIMARY KEY (board, key)
    ) WITHOUT ROWID;
CREATE TABLE files (content TEXT NOT NULL);
INSERT INTO "files" VALUES('null');
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,5.28839599974162410944e-03,1.69875879421537661559e+09,'state','mission','waiting','');
INSERT INTO "history" VALUES(2,8.68721500046376604586e-03,1.69875879778496074678e+09,'node',2,'I','');
INSERT INTO "history" VALUES(3,8.68721500046376604586e-03,1.69875879778496074678e+09,'node',2,'R','');
INSERT INTO "history" VALUES(4,8.68721500046376604586e-03,1.69875879778496074678e+09,'node',5,'R','');
INSERT INTO "history" VALUES(5,8.68721500046376604586e-03,1.69875879778496074678e+09,'node',4,'R','');
INSERT INTO "history" VALUES(6,8.68721500046376604586e-03,1.69875879778496074678e+09,'node',3,'R','');
INSERT INTO "history" VALUES(7,8.68721500046376604586e-03,1.69875879778496074678e+09,'node',1,'R','');
INSERT INTO "history" VALUES(8,8.68721500046376604586e-03,1.69875879778496074678e+09,'node',0,'R','');
INSERT INTO "history" VALUES(9,8.78115600062301382422e-03,1.6987587977850534916e+09,'robot','place','','');
INSERT INTO "history" VALUES(10,8.78450100026384461671e-03,1.69875879778505682942e+09,'robot','load','a load','');
INSERT INTO "history" VALUES(11,0.00899941200077592,1.69875879778527188301e+09,'state','mission','running','');
INSERT INTO "history" VALUES(12,1.48040429994580335915e-02,1.69875879779107642171e+09,'node',2,'R','');
INSERT INTO "history" VALUES(13,1.61557409992383327335e-02,1.69875879779242825503e+09,'node',2,'R','');
INSERT INTO "history" VALUES(14,1.81304699999600416049e-02,1.69875879779440283777e+09,'node',2,'R','');
INSERT INTO "history" VALUES(15,2.57554389991128118708e-02,1.69875879780202770239e+09,'node',2,'R','');
CREATE TABLE nodes (
        node INTEGER PRIMARY KEY, state TEXT NOT NULL, outcome TEXT NOT NULL, mark TEXT NOT NULL,
        reason TEXT NOT NULL, cause INTEGER, timers TEXT NOT NULL, time REAL NOT NULL
    );
INSERT INTO "nodes" VALUES(0,'RUNNING','RUNNING','CURRENT','""',NULL,'{}',9.1442079992702929303e-03);
INSERT INTO "nodes" VALUES(1,'RUNNING','RUNNING','CURRENT','""',NULL,'{}',9.1442079992702929303e-03);
INSERT INTO "nodes" VALUES(2,'RUNNING','RUNNING','CURRENT','""',NULL,'{}',2.58213670003897277638e-02);
INSERT INTO "nodes" VALUES(3,'RUNNING','RUNNING','CURRENT','""',NULL,'{}',9.1442079992702929303e-03);
INSERT INTO "nodes" VALUES(4,'RUNNING','RUNNING','CURRENT','""',NULL,'{}',9.1442079992702929303e-03);
INSERT INTO "nodes" VALUES(5,'RUNNING','RUNNING','CURRENT','""',NULL,'{}',9.1442079992702929303e-03);
CREATE TABLE progress (
        node INTEGER, field TEXT, value TEXT, lost TEXT NOT NULL, PRIMARY KEY (node, field)
    ) WITHOUT ROWID;
INSERT INTO "progress" VALUES(0,'began','true','');
INSERT INTO "progress" VALUES(0,'body_result','""','');
INSERT INTO "progress" VALUES(0,'bt_cleanup_problem','""','');
INSERT INTO "progress" VALUES(1,'failures','0','');
INSERT INTO "progress" VALUES(1,'successes','0','');
INSERT INTO "progress" VALUES(2,'files','"[{\"format\": 1, \"mission\": \"waitForTrigger\", \"files\": [\"missions/library.xml\"], \"texts\": {\"/robot/missions/library.xml\": \"<root BTCPP_format=\\\"4\\\">\\n<BehaviorTree ID=\\\"pick\\\"><CloseGripper/></BehaviorTree>\\n<BehaviorTree ID=\\\"waitForTrigger\\\"><Sequence><Ask question=\\\"Loaded?\\\"/><Script code=\\\"count := 41\\\"/><Ask question=\\\"Go on?\\\"/><Script code=\\\"count += 1\\\"/></Sequence></BehaviorTree>\\n<BehaviorTree ID=\\\"Nothing\\\"><AlwaysSuccess/></BehaviorTree>\\n<TreeNodesModel><SubTree ID=\\\"pick\\\"><input_port name=\\\"loadId\\\"/><input_port name=\\\"loadType\\\"/></SubTree><SubTree ID=\\\"waitForTrigger\\\"><output_port name=\\\"count\\\"/></SubTree></TreeNodesModel></root>\"}, \"identities\": {\"missions/library.xml\": \"/robot/missions/library.xml\"}, \"includes\": {}, \"has_limits\": true}]"','');
INSERT INTO "progress" VALUES(2,'states','"[{\"id\": \"b\", \"type\": \"waitForTrigger\", \"inputs\": {}, \"ending\": null, \"state\": [0.00887155099917436, [[0, \"RUNNING\", \"RUNNING\", \"current\", \"\", null, [[\"position\", [\"2\", \"\"]], [\"skipped\", [\"0\", \"\"]]], []], [1, \"SUCCESS\", \"SUCCESS\", \"current\", \"\", null, [[\"text\", [\"\\\"\\\"\", \"\"]], [\"offered\", [\"{\\\"tuple\\\":[]}\", \"\"]], [\"chosen\", [\"\\\"\\\"\", \"\"]]], []], [2, \"SUCCESS\", \"SUCCESS\", \"current\", \"\", null, [], []], [3, \"RUNNING\", \"RUNNING\", \"current\", \"\", null, [[\"text\", [\"\\\"Go on?\\\"\", \"\"]], [\"offered\", [\"{\\\"tuple\\\":[\\\"yes\\\",\\\"no\\\"]}\", \"\"]], [\"chosen\", [\"\\\"\\\"\", \"\"]]], []]], [[0, \"count\", [\"41\", \"\"], \"\", true, 1, 7.911800094007049e-05, null, [null, \"\"]]], [], null, [249173670475151649, 0], [null, null, [[\"gripper\", null, -1, true, false, \"\", null, false]], null, null, [], []]]}]"','');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('answered_by','"eacb33d2ab61438dbf0ee509046ffb61"');
INSERT INTO "run" VALUES('chance','[13063611809423139756, 0]');
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failed_cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"d1424f78a5ad49a148310267e61b461b0d5c438fcdadc0ba52f3972450b1024c"');
INSERT INTO "run" VALUES('heard','[]');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"468fa1c35a56476894bbcb2a1c1cbe07"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('paused','null');
INSERT INTO "run" VALUES('robot','[null, null, [["gripper", null, -1, true, false, "", null, false]], null, null, [[0, "begun", null, null], [1, "begun", null, null], [3, "begun", null, null], [4, "begun", null, null]], []]');
INSERT INTO "run" VALUES('started','1698758794.210134');
INSERT INTO "run" VALUES('state','"running"');
INSERT INTO "run" VALUES('time','0.025821367000389728');
INSERT INTO "run" VALUES('verdict','null');
INSERT INTO "run" VALUES('written','1698758797.8022294');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"nodes": [{"type": "Finally", "name": "Finally", "kind": "Control", "parent": null, "file": "/opt/bt_mission/config/vda5050/follow_order.xml", "line": 5, "attributes": {}}, {"type": "Parallel", "name": "work", "kind": "Control", "parent": 0, "file": "/opt/bt_mission/config/vda5050/follow_order.xml", "line": 6, "attributes": {"success_count": "1"}}, {"type": "RunOrderActions", "name": "RunOrderActions", "kind": "Action", "parent": 1, "file": "/opt/bt_mission/config/vda5050/follow_order.xml", "line": 7, "attributes": {}}, {"type": "KeepRunningUntilFailure", "name": "route", "kind": "Decorator", "parent": 1, "file": "/opt/bt_mission/config/vda5050/follow_order.xml", "line": 8, "attributes": {}}, {"type": "ReactiveSequence", "name": "ReactiveSequence", "kind": "Control", "parent": 3, "file": "/opt/bt_mission/config/vda5050/follow_order.xml", "line": 9, "attributes": {}}, {"type": "WaitUntilMayDrive", "name": "WaitUntilMayDrive", "kind": "Action", "parent": 4, "file": "/opt/bt_mission/config/vda5050/follow_order.xml", "line": 10, "attributes": {}}, {"type": "DriveOrder", "name": "DriveOrder", "kind": "Action", "parent": 4, "file": "/opt/bt_mission/config/vda5050/follow_order.xml", "line": 11, "attributes": {}}, {"type": "StopOrderActions", "name": "StopOrderActions", "kind": "Action", "parent": 0, "file": "/opt/bt_mission/config/vda5050/follow_order.xml", "line": 15, "attributes": {}}], "name": "FollowOrder"}');
COMMIT;
