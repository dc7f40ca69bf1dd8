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
INSERT INTO "history" VALUES(2,0.0,1735689600.0,'node',2,'R','');
INSERT INTO "history" VALUES(3,0.0,1735689600.0,'node',0,'R','');
INSERT INTO "history" VALUES(4,0.0,1735689600.0,'value','handle','<lock>','');
INSERT INTO "history" VALUES(5,0.0,1735689600.0,'value','trail','''start''','');
INSERT INTO "history" VALUES(6,0.0,1735689600.0,'state','mission','running','');
CREATE TABLE progress (node INTEGER PRIMARY KEY, saved TEXT NOT NULL);
INSERT INTO "progress" VALUES(0,'["RUNNING","RUNNING","",null,[1,0]]');
INSERT INTO "progress" VALUES(1,'["SUCCESS","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(2,'["RUNNING","RUNNING","",null,[5.0,false]]');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"be496298a62e93edbbbc4816484b5c95fc8270633b109e89b43a239506067ae6"');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"d45b9b24b5d14894ba5b7ff4aa8a2038"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('started','1735689600.0');
INSERT INTO "run" VALUES('state','"running"');
INSERT INTO "run" VALUES('time','3.0');
INSERT INTO "run" VALUES('written','1735689603.0');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"name": "Main", "nodes": [{"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": null, "file": "lost_entry.xml", "line": 3, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 0, "file": "lost_entry.xml", "line": 4, "attributes": {"code": "trail := ''start''"}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 0, "file": "lost_entry.xml", "line": 5, "attributes": {"msec": "5000", "_onSuccess": "trail += '' done''", "_onHalted": "trail += '' done-halted''"}}]}');
COMMIT;
