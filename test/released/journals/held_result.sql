PRAGMA application_id = 1112821066;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE entries (
    board INTEGER, key TEXT, value TEXT, details TEXT NOT NULL, PRIMARY KEY (board, key)
) WITHOUT ROWID;
INSERT INTO "entries" VALUES(0,'trail','"start cut-halted"','{"writes": 2, "declared": true}');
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
INSERT INTO "history" VALUES(4,0.0,1735689600.0,'node',2,'R','');
INSERT INTO "history" VALUES(5,0.0,1735689600.0,'node',0,'R','');
INSERT INTO "history" VALUES(6,0.0,1735689600.0,'value','trail','''start''','');
INSERT INTO "history" VALUES(7,0.0,1735689600.0,'state','mission','running','');
INSERT INTO "history" VALUES(8,2.0,1735689602.0,'node',4,'I','');
INSERT INTO "history" VALUES(9,2.0,1735689602.0,'node',3,'I','');
INSERT INTO "history" VALUES(10,2.0,1735689602.0,'node',2,'F','timed out after 2000 ms, while Sleep was running');
INSERT INTO "history" VALUES(11,2.0,1735689602.0,'node',0,'F','');
INSERT INTO "history" VALUES(12,2.0,1735689602.0,'node',5,'R','');
INSERT INTO "history" VALUES(13,2.0,1735689602.0,'value','trail','''start cut-halted''','');
CREATE TABLE progress (node INTEGER PRIMARY KEY, saved TEXT NOT NULL);
INSERT INTO "progress" VALUES(0,'["IDLE","FAILURE","",2,[0,0]]');
INSERT INTO "progress" VALUES(1,'["IDLE","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(2,'["IDLE","FAILURE","timed out after 2000 ms, while Sleep was running",null,[null]]');
INSERT INTO "progress" VALUES(3,'["IDLE","IDLE","",null,[false,"",11.0]]');
INSERT INTO "progress" VALUES(4,'["IDLE","IDLE","",null,[null,false]]');
INSERT INTO "progress" VALUES(5,'["RUNNING","RUNNING","",null,[6.0,false]]');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('cleanups','[[5, 11.0]]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"76544d9c01b51c9248912787d37ab0ff4b39f4996449c49f122de196792c7f27"');
INSERT INTO "run" VALUES('held_result','"FAILURE"');
INSERT INTO "run" VALUES('id','"09096f95295b42c3b190b3d7ef72fa57"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('started','1735689600.0');
INSERT INTO "run" VALUES('state','"running"');
INSERT INTO "run" VALUES('time','3.0');
INSERT INTO "run" VALUES('written','1735689603.0');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"name": "Main", "nodes": [{"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": null, "file": "held_result.xml", "line": 3, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 0, "file": "held_result.xml", "line": 4, "attributes": {"code": "trail := ''start''"}}, {"type": "Timeout", "name": "Timeout", "kind": "Decorator", "parent": 0, "file": "held_result.xml", "line": 5, "attributes": {"msec": "2000"}}, {"type": "Finally", "name": "Finally", "kind": "Control", "parent": 2, "file": "held_result.xml", "line": 6, "attributes": {"timeout": "9"}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 3, "file": "held_result.xml", "line": 7, "attributes": {"msec": "9000", "_onSuccess": "trail += '' cut''", "_onHalted": "trail += '' cut-halted''"}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 3, "file": "held_result.xml", "line": 8, "attributes": {"msec": "4000", "_onSuccess": "trail += '' clean-up''", "_onHalted": "trail += '' clean-up-halted''"}}]}');
COMMIT;
