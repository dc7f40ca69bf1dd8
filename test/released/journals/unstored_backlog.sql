PRAGMA application_id = 1112821066;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE entries (
    board INTEGER, key TEXT, value TEXT, details TEXT NOT NULL, PRIMARY KEY (board, key)
) WITHOUT ROWID;
INSERT INTO "entries" VALUES(0,'handle',NULL,'{"writes": 1, "declared": true, "lost": "a lock is neither plain nor a ROS message"}');
INSERT INTO "entries" VALUES(0,'trail','"start"','{"writes": 1, "declared": true}');
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,0.0,1735689600.0,'node',1,'S','');
INSERT INTO "history" VALUES(2,0.0,1735689600.0,'node',4,'R','');
INSERT INTO "history" VALUES(3,0.0,1735689600.0,'node',3,'R','');
INSERT INTO "history" VALUES(4,0.0,1735689600.0,'node',7,'R','');
INSERT INTO "history" VALUES(5,0.0,1735689600.0,'node',6,'R','');
INSERT INTO "history" VALUES(6,0.0,1735689600.0,'node',2,'R','');
INSERT INTO "history" VALUES(7,0.0,1735689600.0,'node',0,'R','');
INSERT INTO "history" VALUES(8,0.0,1735689600.0,'value','handle','<lock>','');
INSERT INTO "history" VALUES(9,0.0,1735689600.0,'value','trail','''start''','');
INSERT INTO "history" VALUES(10,0.0,1735689600.0,'state','mission','running','');
INSERT INTO "history" VALUES(11,1.0,1735689601.0,'node',7,'S','');
INSERT INTO "history" VALUES(12,1.0,1735689601.0,'node',8,'S','');
INSERT INTO "history" VALUES(13,1.0,1735689601.0,'node',9,'S','');
INSERT INTO "history" VALUES(14,1.0,1735689601.0,'node',6,'S','');
INSERT INTO "history" VALUES(15,2.0,1735689602.0,'node',5,'R','');
CREATE TABLE progress (node INTEGER PRIMARY KEY, saved TEXT NOT NULL);
INSERT INTO "progress" VALUES(0,'["RUNNING","RUNNING","",null,[1,0]]');
INSERT INTO "progress" VALUES(1,'["SUCCESS","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(2,'["RUNNING","RUNNING","",null,[0,0]]');
INSERT INTO "progress" VALUES(3,'["RUNNING","RUNNING","",null,[]]');
INSERT INTO "progress" VALUES(4,'["RUNNING","RUNNING","",null,[4.0,false]]');
INSERT INTO "progress" VALUES(5,'["RUNNING","RUNNING","",null,[6.0,false]]');
INSERT INTO "progress" VALUES(6,'["SUCCESS","SUCCESS","",null,[0,0]]');
INSERT INTO "progress" VALUES(7,'["IDLE","SUCCESS","",null,[null]]');
INSERT INTO "progress" VALUES(8,'["IDLE","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(9,'["IDLE","SUCCESS","",null,[]]');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"8a004186ce07f4459ae9ded33908f75cdbab16d43061af0890ee518e484b9835"');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"4b51c0c86b0e44ba9fa3feb794720b78"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('started','1735689600.0');
INSERT INTO "run" VALUES('state','"running"');
INSERT INTO "run" VALUES('time','3.0');
INSERT INTO "run" VALUES('written','1735689603.0');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"name": "Main", "nodes": [{"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": null, "file": "unstored_backlog.xml", "line": 3, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 0, "file": "unstored_backlog.xml", "line": 4, "attributes": {"code": "trail := ''start''"}}, {"type": "ParallelAll", "name": "ParallelAll", "kind": "Control", "parent": 0, "file": "unstored_backlog.xml", "line": 5, "attributes": {"max_failures": "-1"}}, {"type": "OnEvent", "name": "orders", "kind": "Control", "parent": 2, "file": "unstored_backlog.xml", "line": 6, "attributes": {"event": "order", "backlog": "1"}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 3, "file": "unstored_backlog.xml", "line": 7, "attributes": {"msec": "4000", "_onSuccess": "trail += '' body''", "_onHalted": "trail += '' body-halted''"}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 3, "file": "unstored_backlog.xml", "line": 8, "attributes": {"msec": "4000", "_onSuccess": "trail += '' handler''", "_onHalted": "trail += '' handler-halted''"}}, {"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": 2, "file": "unstored_backlog.xml", "line": 10, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 6, "file": "unstored_backlog.xml", "line": 11, "attributes": {"msec": "1000"}}, {"type": "FireEvent", "name": "FireEvent", "kind": "Action", "parent": 6, "file": "unstored_backlog.xml", "line": 12, "attributes": {"event": "order", "payload": "plain"}}, {"type": "FireEvent", "name": "FireEvent", "kind": "Action", "parent": 6, "file": "unstored_backlog.xml", "line": 13, "attributes": {"event": "order", "payload": "{handle}"}}]}');
COMMIT;
