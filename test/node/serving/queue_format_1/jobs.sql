PRAGMA application_id = 1112821073;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE counts (state TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "counts" VALUES('cancelled',1);
INSERT INTO "counts" VALUES('failed',1);
INSERT INTO "counts" VALUES('queued',3);
INSERT INTO "counts" VALUES('running',1);
INSERT INTO "counts" VALUES('succeeded',1);
INSERT INTO "counts" VALUES('suspended',1);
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
INSERT INTO "jobs" VALUES('done','Go','cf59246cb229d5313425593fb14e1167','{"to": "10;0"}','82d8add123994a96308832928c4cb9e8',1.73858312691996502876e+09,1,'04cd44c4f0b447508a9a498af22a99d1',0,0,NULL,NULL,0,0,'succeeded','','{}',1.73858312693663072593e+09,1.73858312699356532099e+09,1,0,0,0,0,0,0,0);
INSERT INTO "jobs" VALUES('broken','Go','7eea54bbbe558aeb4e397452f9b7f67a','{"to": "11;0"}','82d8add123994a96308832928c4cb9e8',1.73858312700283765788e+09,2,'acd4d67219234585953ee8a2b0a3d071',0,0,NULL,NULL,0,0,'failed','missions/library.xml:2: ApproachObject: the action server ''/navigate_to_pose'' aborted the goal','{}',1.73858312702161741254e+09,1.73858312707580614091e+09,1,0,0,0,0,0,0,0);
INSERT INTO "jobs" VALUES('displaced','Trip','34fe82dc195d741761d583bb5d1f64a0','{"to": "2;0"}','709b5df00286fe4808747d0b0fd787f7',1.7385831270864906311e+09,3,'50710a5fa918480db19e1ad97b494fa5',0,0,NULL,NULL,0,0,'suspended','pre-empted by the job ''urgent''','{}',1.73858312710919213293e+09,NULL,1,1,1,0,0,0,0,0);
INSERT INTO "jobs" VALUES('withdrawn','Go','73cb1966f897bfebc036f61352748ceb','{"to": "12;0"}','82d8add123994a96308832928c4cb9e8',1.73858312715372109418e+09,4,'0191c614b6894dfa9289787e7b87f42c',0,0,NULL,NULL,0,0,'cancelled','cancelled on request','{}',NULL,1.7385831271602935791e+09,0,0,0,1,0,0,0,0);
INSERT INTO "jobs" VALUES('last','Go','248f0883363ae00c2d2c078b9c859f99','{"to": "6;0"}','82d8add123994a96308832928c4cb9e8',1.73858312717372560499e+09,5,'9e4244ddfcda44eea62c6b452990413c',0,0,NULL,NULL,0,0,'queued','','{}',NULL,NULL,0,0,0,0,0,0,0,0);
INSERT INTO "jobs" VALUES('sooner','Go','b81fcd67dc5cd0ba6d5dfe5062f11a2a','{"to": "5;0"}','82d8add123994a96308832928c4cb9e8',1738583127.18333,6,'2bd548a23c1449428e6991f6206f5538',1,0,NULL,NULL,0,0,'queued','','{}',NULL,NULL,0,0,0,0,0,0,0,0);
INSERT INTO "jobs" VALUES('one-day','Go','446619c6fffac18fa84ced7bc6c717ad','{"to": "13;0"}','82d8add123994a96308832928c4cb9e8',1.73858312718899464605e+09,7,'072a1b9f3f894244b68468602c28207c',0,0,4102444800.0,NULL,0,1,'queued','','{}',NULL,NULL,0,0,0,0,0,0,0,0);
INSERT INTO "jobs" VALUES('urgent','Tidy','be343d4bfeb13585ac2dee17cfaa2e88','{"to": "4;0"}','2a1259b73d3600827d2714ae2fe17d50',1.73858312719366073605e+09,8,'320c16f10d854ff08fa25117ec369c36',9,1,NULL,NULL,0,0,'running','','{}',1.73858312725455093388e+09,NULL,1,1,0,0,1,0,0,0);
CREATE TABLE robot (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE sources (digest TEXT PRIMARY KEY, files TEXT NOT NULL);
INSERT INTO "sources" VALUES('82d8add123994a96308832928c4cb9e8','{"format": 1, "mission": "Go", "files": ["missions/library.xml"], "texts": {"/robot/missions/library.xml": "<root BTCPP_format=\"4\">\n<BehaviorTree ID=\"Go\"><ApproachObject target=\"{to}\"/></BehaviorTree>\n<BehaviorTree ID=\"Trip\"><Sequence><ApproachObject target=\"1;0\"/><ApproachObject target=\"{to}\"/><ApproachObject target=\"3;0\"/></Sequence></BehaviorTree>\n<BehaviorTree ID=\"Tidy\"><Finally timeout=\"60\"><ApproachObject target=\"{to}\"/><ApproachObject target=\"9;0\"/></Finally></BehaviorTree>\n<BehaviorTree ID=\"Nothing\"><AlwaysSuccess/></BehaviorTree>\n</root>"}, "identities": {"missions/library.xml": "/robot/missions/library.xml"}, "includes": {}}');
INSERT INTO "sources" VALUES('709b5df00286fe4808747d0b0fd787f7','{"format": 1, "mission": "Trip", "files": ["missions/library.xml"], "texts": {"/robot/missions/library.xml": "<root BTCPP_format=\"4\">\n<BehaviorTree ID=\"Go\"><ApproachObject target=\"{to}\"/></BehaviorTree>\n<BehaviorTree ID=\"Trip\"><Sequence><ApproachObject target=\"1;0\"/><ApproachObject target=\"{to}\"/><ApproachObject target=\"3;0\"/></Sequence></BehaviorTree>\n<BehaviorTree ID=\"Tidy\"><Finally timeout=\"60\"><ApproachObject target=\"{to}\"/><ApproachObject target=\"9;0\"/></Finally></BehaviorTree>\n<BehaviorTree ID=\"Nothing\"><AlwaysSuccess/></BehaviorTree>\n</root>"}, "identities": {"missions/library.xml": "/robot/missions/library.xml"}, "includes": {}}');
INSERT INTO "sources" VALUES('2a1259b73d3600827d2714ae2fe17d50','{"format": 1, "mission": "Tidy", "files": ["missions/library.xml"], "texts": {"/robot/missions/library.xml": "<root BTCPP_format=\"4\">\n<BehaviorTree ID=\"Go\"><ApproachObject target=\"{to}\"/></BehaviorTree>\n<BehaviorTree ID=\"Trip\"><Sequence><ApproachObject target=\"1;0\"/><ApproachObject target=\"{to}\"/><ApproachObject target=\"3;0\"/></Sequence></BehaviorTree>\n<BehaviorTree ID=\"Tidy\"><Finally timeout=\"60\"><ApproachObject target=\"{to}\"/><ApproachObject target=\"9;0\"/></Finally></BehaviorTree>\n<BehaviorTree ID=\"Nothing\"><AlwaysSuccess/></BehaviorTree>\n</root>"}, "identities": {"missions/library.xml": "/robot/missions/library.xml"}, "includes": {}}');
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
