PRAGMA application_id = 1112821066;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE entries (
    board INTEGER, key TEXT, value TEXT, details TEXT NOT NULL, PRIMARY KEY (board, key)
) WITHOUT ROWID;
INSERT INTO "entries" VALUES(0,'route',NULL,'{"writes": 1, "declared": true, "lost": "it has more than 100000 items"}');
INSERT INTO "entries" VALUES(0,'stop','1','{"writes": 2, "declared": true, "type": "int"}');
INSERT INTO "entries" VALUES(0,'trail','"start 0"','{"writes": 2, "declared": true}');
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,0.0,1735689600.0,'node',1,'S','');
INSERT INTO "history" VALUES(2,0.0,1735689600.0,'node',5,'R','');
INSERT INTO "history" VALUES(3,0.0,1735689600.0,'node',4,'R','');
INSERT INTO "history" VALUES(4,0.0,1735689600.0,'node',3,'R','');
INSERT INTO "history" VALUES(5,0.0,1735689600.0,'node',2,'R','');
INSERT INTO "history" VALUES(6,0.0,1735689600.0,'node',0,'R','');
INSERT INTO "history" VALUES(7,0.0,1735689600.0,'value','route','[0, 1, 2, 3, 4, 5, 6, 7, … 99993 more]','');
INSERT INTO "history" VALUES(8,0.0,1735689600.0,'value','trail','''start''','');
INSERT INTO "history" VALUES(9,0.0,1735689600.0,'value','stop','0','');
INSERT INTO "history" VALUES(10,0.0,1735689600.0,'state','mission','running','');
INSERT INTO "history" VALUES(11,2.0,1735689602.0,'node',5,'S','');
INSERT INTO "history" VALUES(12,2.0,1735689602.0,'node',6,'S','');
INSERT INTO "history" VALUES(13,2.0,1735689602.0,'node',7,'S','');
INSERT INTO "history" VALUES(14,2.0,1735689602.0,'node',4,'S','');
INSERT INTO "history" VALUES(15,2.0,1735689602.0,'value','trail','''start 0''','');
INSERT INTO "history" VALUES(16,3.0,1735689603.0,'node',5,'R','');
INSERT INTO "history" VALUES(17,3.0,1735689603.0,'node',4,'R','');
INSERT INTO "history" VALUES(18,3.0,1735689603.0,'value','stop','1','');
CREATE TABLE progress (node INTEGER PRIMARY KEY, saved TEXT NOT NULL);
INSERT INTO "progress" VALUES(0,'["RUNNING","RUNNING","",null,[1,0]]');
INSERT INTO "progress" VALUES(1,'["SUCCESS","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(2,'["RUNNING","RUNNING","",null,[]]');
INSERT INTO "progress" VALUES(3,'["RUNNING","RUNNING","",null,[]]');
INSERT INTO "progress" VALUES(4,'["RUNNING","RUNNING","",null,[0,0]]');
INSERT INTO "progress" VALUES(5,'["RUNNING","RUNNING","",null,[5.0]]');
INSERT INTO "progress" VALUES(6,'["IDLE","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(7,'["IDLE","SUCCESS","",null,[]]');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"09f5edcb72a9ce467c74030827188818db664dbfc616a06a60c2fe735c83c083"');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"ac203c419f834499a773675efb05f272"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('started','1735689600.0');
INSERT INTO "run" VALUES('state','"running"');
INSERT INTO "run" VALUES('time','3.0');
INSERT INTO "run" VALUES('written','1735689603.0');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"name": "Main", "nodes": [{"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": null, "file": "unstored_loop.xml", "line": 3, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 0, "file": "unstored_loop.xml", "line": 4, "attributes": {"code": "trail := ''start''"}}, {"type": "ForceSuccess", "name": "ForceSuccess", "kind": "Decorator", "parent": 0, "file": "unstored_loop.xml", "line": 5, "attributes": {}}, {"type": "LoopInt", "name": "waypoints", "kind": "Decorator", "parent": 2, "file": "unstored_loop.xml", "line": 6, "attributes": {"queue": "{route}", "value": "{stop}"}}, {"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": 3, "file": "unstored_loop.xml", "line": 7, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 4, "file": "unstored_loop.xml", "line": 8, "attributes": {"msec": "2000"}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 4, "file": "unstored_loop.xml", "line": 9, "attributes": {"code": "trail = trail .. '' '' .. stop"}}, {"type": "ScriptCondition", "name": "ScriptCondition", "kind": "Condition", "parent": 4, "file": "unstored_loop.xml", "line": 10, "attributes": {"code": "stop != 3"}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 0, "file": "unstored_loop.xml", "line": 14, "attributes": {"code": "trail += '' end''"}}]}');
COMMIT;
