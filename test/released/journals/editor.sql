PRAGMA application_id = 1112821066;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE entries (
    board INTEGER, key TEXT, value TEXT, details TEXT NOT NULL, PRIMARY KEY (board, key)
) WITHOUT ROWID;
INSERT INTO "entries" VALUES(0,'trail','"start filter"','{"writes": 2, "declared": true}');
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,0.0,1735689600.0,'node',2,'S','');
INSERT INTO "history" VALUES(2,0.0,1735689600.0,'node',5,'S','');
INSERT INTO "history" VALUES(3,0.0,1735689600.0,'node',6,'R','');
INSERT INTO "history" VALUES(4,0.0,1735689600.0,'node',4,'R','');
INSERT INTO "history" VALUES(5,0.0,1735689600.0,'node',8,'K','');
INSERT INTO "history" VALUES(6,0.0,1735689600.0,'node',9,'R','');
INSERT INTO "history" VALUES(7,0.0,1735689600.0,'node',7,'R','');
INSERT INTO "history" VALUES(8,0.0,1735689600.0,'node',11,'S','');
INSERT INTO "history" VALUES(9,0.0,1735689600.0,'node',12,'R','');
INSERT INTO "history" VALUES(10,0.0,1735689600.0,'node',10,'R','');
INSERT INTO "history" VALUES(11,0.0,1735689600.0,'node',3,'R','');
INSERT INTO "history" VALUES(12,0.0,1735689600.0,'node',1,'R','');
INSERT INTO "history" VALUES(13,0.0,1735689600.0,'node',0,'R','');
INSERT INTO "history" VALUES(14,0.0,1735689600.0,'value','trail','''start filter''','');
INSERT INTO "history" VALUES(15,0.0,1735689600.0,'state','mission','running','');
CREATE TABLE progress (node INTEGER PRIMARY KEY, saved TEXT NOT NULL);
INSERT INTO "progress" VALUES(0,'["RUNNING","RUNNING","",null,[]]');
INSERT INTO "progress" VALUES(1,'["RUNNING","RUNNING","",null,[1,0]]');
INSERT INTO "progress" VALUES(2,'["SUCCESS","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(3,'["RUNNING","RUNNING","",null,[0,0]]');
INSERT INTO "progress" VALUES(4,'["RUNNING","RUNNING","",null,[1,0]]');
INSERT INTO "progress" VALUES(5,'["SUCCESS","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(6,'["RUNNING","RUNNING","",null,[5.0,false]]');
INSERT INTO "progress" VALUES(7,'["RUNNING","RUNNING","",null,[1,1]]');
INSERT INTO "progress" VALUES(8,'["IDLE","SKIPPED","",null,[false]]');
INSERT INTO "progress" VALUES(9,'["RUNNING","RUNNING","",null,[5.0,false]]');
INSERT INTO "progress" VALUES(10,'["RUNNING","RUNNING","",null,[1,0]]');
INSERT INTO "progress" VALUES(11,'["SUCCESS","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(12,'["RUNNING","RUNNING","",null,[6.0,false]]');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"4e419776c74ad182cf5daa1e9dcec896a89a7840a626a185f8f15e9e848c365e"');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"f040fb9f38664803ac05bd68f77738c4"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('started','1735689600.0');
INSERT INTO "run" VALUES('state','"running"');
INSERT INTO "run" VALUES('time','3.0');
INSERT INTO "run" VALUES('written','1735689603.0');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"name": "Main", "nodes": [{"type": "Start", "name": "Start", "kind": "Decorator", "parent": null, "file": "editor.json", "line": 1, "attributes": {}}, {"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": 0, "file": "editor.json", "line": 4, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 1, "file": "editor.json", "line": 7, "attributes": {"code": "trail := ''start''"}}, {"type": "ParallelAll", "name": "ParallelAll", "kind": "Control", "parent": 1, "file": "editor.json", "line": 14, "attributes": {}}, {"type": "Filter", "name": "Filter", "kind": "Control", "parent": 3, "file": "editor.json", "line": 17, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 4, "file": "editor.json", "line": 17, "attributes": {"code": "trail += '' filter''"}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 4, "file": "editor.json", "line": 24, "attributes": {"msec": "5000", "_onSuccess": "trail += '' filtered''"}}, {"type": "Filter", "name": "Filter", "kind": "Control", "parent": 3, "file": "editor.json", "line": 34, "attributes": {}}, {"type": "AlwaysSuccess", "name": "AlwaysSuccess", "kind": "Action", "parent": 7, "file": "editor.json", "line": 34, "attributes": {"_skipIf": "true"}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 7, "file": "editor.json", "line": 41, "attributes": {"msec": "5000", "_onSuccess": "trail += '' unfiltered''"}}, {"type": "Condition", "name": "AlwaysSuccess", "kind": "Control", "parent": 3, "file": "editor.json", "line": 51, "attributes": {}}, {"type": "AlwaysSuccess", "name": "AlwaysSuccess", "kind": "Action", "parent": 10, "file": "editor.json", "line": 51, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 10, "file": "editor.json", "line": 51, "attributes": {"msec": "6000", "_onSuccess": "trail += '' called''"}}]}');
COMMIT;
