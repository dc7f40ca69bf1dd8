PRAGMA application_id = 1112821073;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE counts (state TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "counts" VALUES('cancelled',0);
INSERT INTO "counts" VALUES('failed',0);
INSERT INTO "counts" VALUES('queued',6);
INSERT INTO "counts" VALUES('running',0);
INSERT INTO "counts" VALUES('succeeded',1);
INSERT INTO "counts" VALUES('suspended',2);
CREATE TABLE jobs (
    id TEXT NOT NULL UNIQUE, mission TEXT NOT NULL, request TEXT NOT NULL, inputs TEXT NOT NULL,
    source TEXT NOT NULL, submitted REAL NOT NULL, number INTEGER PRIMARY KEY,
    reply_to TEXT NOT NULL, priority INTEGER NOT NULL, preempt INTEGER NOT NULL, at REAL,
    every REAL, runs INTEGER NOT NULL, waits INTEGER NOT NULL, state TEXT NOT NULL,
    reason TEXT NOT NULL, outputs TEXT NOT NULL, started REAL, ended REAL,
    has_journal INTEGER NOT NULL, is_open INTEGER NOT NULL, gave_way INTEGER NOT NULL,
    cancelling INTEGER NOT NULL, at_work INTEGER NOT NULL, crashes INTEGER NOT NULL,
    crashes_in_a_row INTEGER NOT NULL, last_step INTEGER NOT NULL
);
INSERT INTO "jobs" VALUES('learnt','Learn','70012bb6c24330d8704bc740fa432950','{}','88885946789c626c3b01baea276b48c6',1.73567382284565615655e+09,1,'3f3bf1e3622245348a8de81d1eff49b1',0,0,NULL,NULL,0,0,'succeeded','','{}',1.73567382285105776791e+09,1.73567382285543441765e+09,1,0,0,0,0,0,0,0);
INSERT INTO "jobs" VALUES('displaced','Trip','34fe82dc195d741761d583bb5d1f64a0','{"to": "2;0"}','291c1c1f5824b70594d6c022381f53d4',1.73567382285674238207e+09,2,'fe157a1ce93b478c8d652f3861d49d50',0,0,NULL,NULL,0,0,'suspended','pre-empted by the job ''paused''','{}',1.73567382286093592645e+09,NULL,1,1,1,0,0,0,0,0);
INSERT INTO "jobs" VALUES('paused','Trip','7ccbb09a7db58349fdb80d13a69348f1','{"to": "4;0"}','291c1c1f5824b70594d6c022381f53d4',1.73567382287807559968e+09,3,'20477c5579614cd3bdab08fee8824b52',5,1,NULL,NULL,0,0,'suspended','interrupted by SIGTERM','{}',1.73567382288696885105e+09,NULL,1,1,0,0,0,0,0,0);
INSERT INTO "jobs" VALUES('rounds','Go','b9569b75809de3db9a4571d677a0bca0','{"to": "6;0"}','9a45fc2bbb0ffc09d8d007f44d8be6a6',1.7356738229096338749e+09,4,'6c2c983fd84246378864d03dd316ee49',0,0,1.73576022290963387492e+09,86400.0,1,1,'queued','','{}',NULL,NULL,0,0,0,0,0,0,0,0);
INSERT INTO "jobs" VALUES('rounds@1','Go','b9569b75809de3db9a4571d677a0bca0','{"to": "6;0"}','9a45fc2bbb0ffc09d8d007f44d8be6a6',1.73567382291047930722e+09,5,'6c2c983fd84246378864d03dd316ee49',0,0,1.7356738229096338749e+09,NULL,0,0,'queued','','{}',NULL,NULL,0,0,0,0,0,0,0,0);
INSERT INTO "jobs" VALUES('home','GoHome','4bbafe7729f39219f333a99b40982a63','{}','4eeb4a5013024dfb612fdab36013f63b',1.7356738244122867584e+09,6,'f4e08c3892bf46c9a5f147d61fae8d23',0,0,NULL,NULL,0,0,'queued','','{}',NULL,NULL,0,0,0,0,0,0,0,0);
INSERT INTO "jobs" VALUES('sooner','Go','c2e720bdc5cccc6c9c6b729be8323a4c','{"to": "5;0"}','9a45fc2bbb0ffc09d8d007f44d8be6a6',1.73567382441395807266e+09,7,'7ab7fa294e1d47c4af62a99c9ef2ad83',2,0,NULL,NULL,0,0,'queued','','{}',NULL,NULL,0,0,0,0,0,0,0,0);
INSERT INTO "jobs" VALUES('scheduled','Go','223dfe5d6a9a97c3ef42d00340037b14','{"to": "8;0"}','9a45fc2bbb0ffc09d8d007f44d8be6a6',1735673824.41492,8,'7216efff798d413a97aba5996d3c55cc',0,0,1767225600.0,NULL,0,1,'queued','','{}',NULL,NULL,0,0,0,0,0,0,0,0);
INSERT INTO "jobs" VALUES('one-day','Go','d40c1ebf7e67a94eeb887dcdd6c5eee9','{"to": "9;0"}','9a45fc2bbb0ffc09d8d007f44d8be6a6',1.73567382441657042501e+09,9,'32178eceb1374e2cb39a468ca164a88c',0,0,4102444800.0,NULL,0,1,'queued','','{}',NULL,NULL,0,0,0,0,0,0,0,0);
CREATE TABLE robot (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "robot" VALUES('held','"paused"');
INSERT INTO "robot" VALUES('keys','{"home": "{\"record\":[\"bt_mission.ros.messages.poses:poses.py:Pose2D\",[[\"x\",7.0],[\"y\",0.0],[\"yaw\",0.0],[\"frame\",\"\"]]]}"}');
CREATE TABLE sources (digest TEXT PRIMARY KEY, files TEXT NOT NULL);
INSERT INTO "sources" VALUES('88885946789c626c3b01baea276b48c6','{"format": 1, "mission": "Learn", "files": ["missions/library.xml"], "texts": {"/tmp/robot/missions/library.xml": "<root BTCPP_format=\"4\">\n<BehaviorTree ID=\"Go\"><ApproachObject target=\"{to}\"/></BehaviorTree>\n<BehaviorTree ID=\"Trip\"><Sequence><ApproachObject target=\"1;0\"/><ApproachObject target=\"{to}\"/><ApproachObject target=\"3;0\"/></Sequence></BehaviorTree>\n<BehaviorTree ID=\"Tidy\"><Finally timeout=\"60\"><ApproachObject target=\"{to}\"/><ApproachObject target=\"9;0\"/></Finally></BehaviorTree>\n<BehaviorTree ID=\"Nothing\"><AlwaysSuccess/></BehaviorTree>\n<BehaviorTree ID=\"Learn\"><Home pose=\"{home}\"/></BehaviorTree>\n<BehaviorTree ID=\"GoHome\"><ApproachObject target=\"{home}\"/></BehaviorTree>\n</root>"}, "identities": {"missions/library.xml": "/tmp/robot/missions/library.xml"}, "includes": {}}');
INSERT INTO "sources" VALUES('291c1c1f5824b70594d6c022381f53d4','{"format": 1, "mission": "Trip", "files": ["missions/library.xml"], "texts": {"/tmp/robot/missions/library.xml": "<root BTCPP_format=\"4\">\n<BehaviorTree ID=\"Go\"><ApproachObject target=\"{to}\"/></BehaviorTree>\n<BehaviorTree ID=\"Trip\"><Sequence><ApproachObject target=\"1;0\"/><ApproachObject target=\"{to}\"/><ApproachObject target=\"3;0\"/></Sequence></BehaviorTree>\n<BehaviorTree ID=\"Tidy\"><Finally timeout=\"60\"><ApproachObject target=\"{to}\"/><ApproachObject target=\"9;0\"/></Finally></BehaviorTree>\n<BehaviorTree ID=\"Nothing\"><AlwaysSuccess/></BehaviorTree>\n<BehaviorTree ID=\"Learn\"><Home pose=\"{home}\"/></BehaviorTree>\n<BehaviorTree ID=\"GoHome\"><ApproachObject target=\"{home}\"/></BehaviorTree>\n</root>"}, "identities": {"missions/library.xml": "/tmp/robot/missions/library.xml"}, "includes": {}}');
INSERT INTO "sources" VALUES('9a45fc2bbb0ffc09d8d007f44d8be6a6','{"format": 1, "mission": "Go", "files": ["missions/library.xml"], "texts": {"/tmp/robot/missions/library.xml": "<root BTCPP_format=\"4\">\n<BehaviorTree ID=\"Go\"><ApproachObject target=\"{to}\"/></BehaviorTree>\n<BehaviorTree ID=\"Trip\"><Sequence><ApproachObject target=\"1;0\"/><ApproachObject target=\"{to}\"/><ApproachObject target=\"3;0\"/></Sequence></BehaviorTree>\n<BehaviorTree ID=\"Tidy\"><Finally timeout=\"60\"><ApproachObject target=\"{to}\"/><ApproachObject target=\"9;0\"/></Finally></BehaviorTree>\n<BehaviorTree ID=\"Nothing\"><AlwaysSuccess/></BehaviorTree>\n<BehaviorTree ID=\"Learn\"><Home pose=\"{home}\"/></BehaviorTree>\n<BehaviorTree ID=\"GoHome\"><ApproachObject target=\"{home}\"/></BehaviorTree>\n</root>"}, "identities": {"missions/library.xml": "/tmp/robot/missions/library.xml"}, "includes": {}}');
INSERT INTO "sources" VALUES('4eeb4a5013024dfb612fdab36013f63b','{"format": 1, "mission": "GoHome", "files": ["missions/library.xml"], "texts": {"/tmp/robot/missions/library.xml": "<root BTCPP_format=\"4\">\n<BehaviorTree ID=\"Go\"><ApproachObject target=\"{to}\"/></BehaviorTree>\n<BehaviorTree ID=\"Trip\"><Sequence><ApproachObject target=\"1;0\"/><ApproachObject target=\"{to}\"/><ApproachObject target=\"3;0\"/></Sequence></BehaviorTree>\n<BehaviorTree ID=\"Tidy\"><Finally timeout=\"60\"><ApproachObject target=\"{to}\"/><ApproachObject target=\"9;0\"/></Finally></BehaviorTree>\n<BehaviorTree ID=\"Nothing\"><AlwaysSuccess/></BehaviorTree>\n<BehaviorTree ID=\"Learn\"><Home pose=\"{home}\"/></BehaviorTree>\n<BehaviorTree ID=\"GoHome\"><ApproachObject target=\"{home}\"/></BehaviorTree>\n</root>"}, "identities": {"missions/library.xml": "/tmp/robot/missions/library.xml"}, "includes": {}}');
CREATE INDEX ready ON jobs (priority DESC, number) WHERE state = 'queued' AND NOT waits;
CREATE INDEX urgent ON jobs (priority DESC, number)
    WHERE state = 'queued' AND NOT waits AND preempt;
CREATE INDEX timed ON jobs (at) WHERE waits;
CREATE INDEX opened ON jobs (priority DESC, number) WHERE is_open;
CREATE INDEX unfinished ON jobs (number) WHERE ended IS NULL;
CREATE INDEX finished ON jobs (ended) WHERE ended IS NOT NULL;
CREATE INDEX prunable ON jobs (ended) WHERE has_journal AND NOT is_open;
CREATE TRIGGER added AFTER INSERT ON jobs BEGIN
    UPDATE counts SET count = count + 1 WHERE state = new.state;
END;
CREATE TRIGGER moved AFTER UPDATE OF state ON jobs BEGIN
    UPDATE counts SET count = count - 1 WHERE state = old.state;
    UPDATE counts SET count = count + 1 WHERE state = new.state;
END;
COMMIT;
