PRAGMA application_id = 1112821073;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE counts (state TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "counts" VALUES('cancelled',0);
INSERT INTO "counts" VALUES('failed',0);
INSERT INTO "counts" VALUES('queued',0);
INSERT INTO "counts" VALUES('running',1);
INSERT INTO "counts" VALUES('succeeded',0);
INSERT INTO "counts" VALUES('suspended',0);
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
INSERT INTO "jobs" VALUES('carrying','Hand','b26154369f7bd17d564517312feca018','{"from": "shelf", "to": "ward"}','765d87688ce80f28074e465625841746',1.79874856193413043018e+09,1,'66d0f8a06218495cbfa534b2aafe55d7',0,0,NULL,NULL,0,0,'running','','{}',1.79874856198518610003e+09,NULL,1,1,0,0,1,0,0,0);
CREATE TABLE robot (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE sources (digest TEXT PRIMARY KEY, files TEXT NOT NULL);
INSERT INTO "sources" VALUES('765d87688ce80f28074e465625841746','{"format": 1, "mission": "Hand", "files": ["missions/library.xml"], "texts": {"/robot/missions/library.xml": "<root BTCPP_format=\"4\">\n<BehaviorTree ID=\"Hand\"><OnEvent event=\"call\"><Sequence><OpenGripper/><ApproachObject target=\"{from}\"/><CloseGripper/><ApproachObject target=\"{to}\"/><Ask question=\"Taken?\"/><OpenGripper/></Sequence><ApproachObject target=\"9;0\"/></OnEvent></BehaviorTree>\n</root>"}, "identities": {"missions/library.xml": "/robot/missions/library.xml"}, "includes": {}}');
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
