PRAGMA application_id = 1112821066;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE entries (
    board INTEGER, key TEXT, value TEXT, details TEXT NOT NULL, PRIMARY KEY (board, key)
) WITHOUT ROWID;
INSERT INTO "entries" VALUES(0,'trail','"start cool"','{"writes": 2, "declared": true}');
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
INSERT INTO "history" VALUES(6,0.0,1735689600.0,'node',9,'R','');
INSERT INTO "history" VALUES(7,0.0,1735689600.0,'node',12,'R','');
INSERT INTO "history" VALUES(8,0.0,1735689600.0,'node',11,'R','');
INSERT INTO "history" VALUES(9,0.0,1735689600.0,'node',15,'S','');
INSERT INTO "history" VALUES(10,0.0,1735689600.0,'node',14,'S','');
INSERT INTO "history" VALUES(11,0.0,1735689600.0,'node',13,'R','');
INSERT INTO "history" VALUES(12,0.0,1735689600.0,'node',2,'R','');
INSERT INTO "history" VALUES(13,0.0,1735689600.0,'node',0,'R','');
INSERT INTO "history" VALUES(14,0.0,1735689600.0,'value','trail','''start cool''','');
INSERT INTO "history" VALUES(15,0.0,1735689600.0,'state','mission','running','');
INSERT INTO "history" VALUES(16,1.0,1735689601.0,'node',14,'F','it is cooling down for 4 s more');
CREATE TABLE progress (node INTEGER PRIMARY KEY, saved TEXT NOT NULL);
INSERT INTO "progress" VALUES(0,'["RUNNING","RUNNING","",null,[1,0]]');
INSERT INTO "progress" VALUES(1,'["SUCCESS","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(2,'["RUNNING","RUNNING","",null,[0,0]]');
INSERT INTO "progress" VALUES(3,'["RUNNING","RUNNING","",null,[0,0]]');
INSERT INTO "progress" VALUES(4,'["RUNNING","RUNNING","",null,[5.0]]');
INSERT INTO "progress" VALUES(6,'["RUNNING","RUNNING","",null,[0,0]]');
INSERT INTO "progress" VALUES(7,'["RUNNING","RUNNING","",null,[6.0]]');
INSERT INTO "progress" VALUES(9,'["RUNNING","RUNNING","",null,[7.0]]');
INSERT INTO "progress" VALUES(11,'["RUNNING","RUNNING","",null,[8.0]]');
INSERT INTO "progress" VALUES(12,'["RUNNING","RUNNING","",null,[20.0,false]]');
INSERT INTO "progress" VALUES(13,'["RUNNING","RUNNING","",null,[4]]');
INSERT INTO "progress" VALUES(14,'["IDLE","FAILURE","it is cooling down for 4 s more",null,[5.0]]');
INSERT INTO "progress" VALUES(15,'["IDLE","SUCCESS","",null,[]]');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"7cca069f67dea406e4c6d6ef48899baf0a8c07402fc6693ab6244af54994137f"');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"7b7d4d53417d4e359f9e1d0c45ad70d6"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('started','1735689600.0');
INSERT INTO "run" VALUES('state','"running"');
INSERT INTO "run" VALUES('time','3.0');
INSERT INTO "run" VALUES('written','1735689603.0');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"name": "Main", "nodes": [{"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": null, "file": "timers.xml", "line": 3, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 0, "file": "timers.xml", "line": 4, "attributes": {"code": "trail := ''start''"}}, {"type": "ParallelAll", "name": "ParallelAll", "kind": "Control", "parent": 0, "file": "timers.xml", "line": 5, "attributes": {"max_failures": "-1"}}, {"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": 2, "file": "timers.xml", "line": 6, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 3, "file": "timers.xml", "line": 7, "attributes": {"msec": "5000"}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 3, "file": "timers.xml", "line": 8, "attributes": {"code": "trail += '' sleep''"}}, {"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": 2, "file": "timers.xml", "line": 10, "attributes": {}}, {"type": "Wait", "name": "Wait", "kind": "Action", "parent": 6, "file": "timers.xml", "line": 11, "attributes": {"wait_duration": "6"}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 6, "file": "timers.xml", "line": 12, "attributes": {"code": "trail += '' wait''"}}, {"type": "Delay", "name": "Delay", "kind": "Decorator", "parent": 2, "file": "timers.xml", "line": 14, "attributes": {"delay_msec": "7000"}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 9, "file": "timers.xml", "line": 15, "attributes": {"code": "trail += '' delay''"}}, {"type": "Timeout", "name": "Timeout", "kind": "Decorator", "parent": 2, "file": "timers.xml", "line": 17, "attributes": {"msec": "8000"}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 11, "file": "timers.xml", "line": 18, "attributes": {"msec": "20000", "_onSuccess": "trail += '' slow''", "_onHalted": "trail += '' slow-halted''"}}, {"type": "Loop", "name": "Loop", "kind": "Decorator", "parent": 2, "file": "timers.xml", "line": 20, "attributes": {"count": "9"}}, {"type": "Cooldown", "name": "Cooldown", "kind": "Decorator", "parent": 13, "file": "timers.xml", "line": 21, "attributes": {"seconds": "5"}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 14, "file": "timers.xml", "line": 22, "attributes": {"code": "trail += '' cool''"}}]}');
COMMIT;
