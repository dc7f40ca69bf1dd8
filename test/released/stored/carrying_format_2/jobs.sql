PRAGMA application_id = 1112821073;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE counts (state TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "counts" VALUES('cancelled',0);
INSERT INTO "counts" VALUES('failed',0);
INSERT INTO "counts" VALUES('queued',0);
INSERT INTO "counts" VALUES('running',1);
INSERT INTO "counts" VALUES('succeeded',0);
INSERT INTO "counts" VALUES('suspended',0);
CREATE TABLE events (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, content TEXT NOT NULL);
INSERT INTO "events" VALUES(1,'837d7d5ad4064f498fceaf2ceb192ed2','{"id": "837d7d5ad4064f498fceaf2ceb192ed2", "kind": "job_asks", "time": 1698758785.8475642, "message": "Job carrying asks: Taken?", "job": {"id": "carrying", "mission": "Hand", "state": "running", "priority": 0, "inputs": {"from": "shelf", "to": "ward"}, "outputs": {}, "reason": "", "preempt": false, "at": null, "every": null, "submitted": 1698748561.9341304, "started": 1698748561.985186, "ended": null, "questions": [{"node": 6, "question": "Taken?", "choices": ["yes", "no"], "deadline": null}], "journal": "/robot/state/journals/carrying.db", "until": null, "on": [], "schedule": ""}, "details": {"node": 6, "question": "Taken?", "choices": ["yes", "no"]}}');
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
INSERT INTO "jobs" VALUES('carrying','Hand','b26154369f7bd17d564517312feca018','{"from": "shelf", "to": "ward"}','1ea19b948287fa29361311ac6c2cfcf4',1.69874856193413043018e+09,1,'66d0f8a06218495cbfa534b2aafe55d7',0,0,NULL,NULL,0,0,'running','','{}',1.69874856198518610003e+09,NULL,1,1,0,0,1,0,1,14,NULL,'',0,NULL);
CREATE TABLE robot (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "robot" VALUES('boot','"00000000-0000-4000-8000-000000000000"');
INSERT INTO "robot" VALUES('commits','8');
INSERT INTO "robot" VALUES('loads','[["gripper", ["shelf", 3, [1.0, 0.0, 0.0, "map"], ""], 4, true, false, "", null, false]]');
INSERT INTO "robot" VALUES('place','["ward", -1, [2.0, 0.0, 0.0, "map"], ""]');
CREATE TABLE sources (digest TEXT PRIMARY KEY, files TEXT NOT NULL);
INSERT INTO "sources" VALUES('765d87688ce80f28074e465625841746','{"format": 1, "mission": "Hand", "files": ["missions/library.xml"], "texts": {"/robot/missions/library.xml": "<root BTCPP_format=\"4\">\n<BehaviorTree ID=\"Hand\"><OnEvent event=\"call\"><Sequence><OpenGripper/><ApproachObject target=\"{from}\"/><CloseGripper/><ApproachObject target=\"{to}\"/><Ask question=\"Taken?\"/><OpenGripper/></Sequence><ApproachObject target=\"9;0\"/></OnEvent></BehaviorTree>\n</root>"}, "identities": {"missions/library.xml": "/robot/missions/library.xml"}, "includes": {}}');
INSERT INTO "sources" VALUES('1ea19b948287fa29361311ac6c2cfcf4','{"format": 1, "mission": "Hand", "files": ["missions/library.xml"], "texts": {"/robot/missions/library.xml": "<root BTCPP_format=\"4\">\n<BehaviorTree ID=\"Hand\"><OnEvent event=\"call\"><Sequence><OpenGripper/><ApproachObject target=\"{from}\"/><CloseGripper/><ApproachObject target=\"{to}\"/><Ask question=\"Taken?\"/><OpenGripper/></Sequence><ApproachObject target=\"9;0\"/></OnEvent></BehaviorTree>\n</root>"}, "identities": {"missions/library.xml": "/robot/missions/library.xml"}, "includes": {}}');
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
