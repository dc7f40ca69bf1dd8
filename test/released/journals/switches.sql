PRAGMA application_id = 1112821066;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE entries (
    board INTEGER, key TEXT, value TEXT, details TEXT NOT NULL, PRIMARY KEY (board, key)
) WITHOUT ROWID;
INSERT INTO "entries" VALUES(0,'pick','9','{"writes": 2, "declared": true, "type": "str"}');
INSERT INTO "entries" VALUES(0,'trail','"start"','{"writes": 1, "declared": true}');
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,0.0,1735689600.0,'node',1,'S','');
INSERT INTO "history" VALUES(2,0.0,1735689600.0,'node',5,'R','');
INSERT INTO "history" VALUES(3,0.0,1735689600.0,'node',3,'R','');
INSERT INTO "history" VALUES(4,0.0,1735689600.0,'node',9,'R','');
INSERT INTO "history" VALUES(5,0.0,1735689600.0,'node',7,'R','');
INSERT INTO "history" VALUES(6,0.0,1735689600.0,'node',14,'R','');
INSERT INTO "history" VALUES(7,0.0,1735689600.0,'node',12,'R','');
INSERT INTO "history" VALUES(8,0.0,1735689600.0,'node',20,'R','');
INSERT INTO "history" VALUES(9,0.0,1735689600.0,'node',18,'R','');
INSERT INTO "history" VALUES(10,0.0,1735689600.0,'node',27,'R','');
INSERT INTO "history" VALUES(11,0.0,1735689600.0,'node',25,'R','');
INSERT INTO "history" VALUES(12,0.0,1735689600.0,'node',34,'R','');
INSERT INTO "history" VALUES(13,0.0,1735689600.0,'node',33,'R','');
INSERT INTO "history" VALUES(14,0.0,1735689600.0,'node',2,'R','');
INSERT INTO "history" VALUES(15,0.0,1735689600.0,'node',0,'R','');
INSERT INTO "history" VALUES(16,0.0,1735689600.0,'value','trail','''start''','');
INSERT INTO "history" VALUES(17,0.0,1735689600.0,'value','pick','2','');
INSERT INTO "history" VALUES(18,0.0,1735689600.0,'state','mission','running','');
INSERT INTO "history" VALUES(19,3.0,1735689603.0,'node',34,'S','');
INSERT INTO "history" VALUES(20,3.0,1735689603.0,'node',35,'S','');
INSERT INTO "history" VALUES(21,3.0,1735689603.0,'node',33,'S','');
INSERT INTO "history" VALUES(22,3.0,1735689603.0,'value','pick','9','');
CREATE TABLE progress (node INTEGER PRIMARY KEY, saved TEXT NOT NULL);
INSERT INTO "progress" VALUES(0,'["RUNNING","RUNNING","",null,[1,0]]');
INSERT INTO "progress" VALUES(1,'["SUCCESS","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(2,'["RUNNING","RUNNING","",null,[0,0]]');
INSERT INTO "progress" VALUES(3,'["RUNNING","RUNNING","",null,[1]]');
INSERT INTO "progress" VALUES(5,'["RUNNING","RUNNING","",null,[5.0,false]]');
INSERT INTO "progress" VALUES(7,'["RUNNING","RUNNING","",null,[1]]');
INSERT INTO "progress" VALUES(9,'["RUNNING","RUNNING","",null,[5.0,false]]');
INSERT INTO "progress" VALUES(12,'["RUNNING","RUNNING","",null,[1]]');
INSERT INTO "progress" VALUES(14,'["RUNNING","RUNNING","",null,[5.0,false]]');
INSERT INTO "progress" VALUES(18,'["RUNNING","RUNNING","",null,[1]]');
INSERT INTO "progress" VALUES(20,'["RUNNING","RUNNING","",null,[5.0,false]]');
INSERT INTO "progress" VALUES(25,'["RUNNING","RUNNING","",null,[1]]');
INSERT INTO "progress" VALUES(27,'["RUNNING","RUNNING","",null,[5.0,false]]');
INSERT INTO "progress" VALUES(33,'["SUCCESS","SUCCESS","",null,[0,0]]');
INSERT INTO "progress" VALUES(34,'["IDLE","SUCCESS","",null,[null]]');
INSERT INTO "progress" VALUES(35,'["IDLE","SUCCESS","",null,[]]');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"41fac7a12b1a3a786485bd0fe3cb0fd081a34980ac0af66247727f2238d6d98a"');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"ab3ca7c457314a9d9103c0e4c74a440d"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('started','1735689600.0');
INSERT INTO "run" VALUES('state','"running"');
INSERT INTO "run" VALUES('time','3.0');
INSERT INTO "run" VALUES('written','1735689603.0');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"name": "Main", "nodes": [{"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": null, "file": "switches.xml", "line": 3, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 0, "file": "switches.xml", "line": 4, "attributes": {"code": "trail := ''start''; pick := 2"}}, {"type": "ParallelAll", "name": "ParallelAll", "kind": "Control", "parent": 0, "file": "switches.xml", "line": 5, "attributes": {"max_failures": "-1"}}, {"type": "Switch2", "name": "Switch2", "kind": "Control", "parent": 2, "file": "switches.xml", "line": 6, "attributes": {"variable": "{pick}", "case_1": "1", "case_2": "2"}}, {"type": "AlwaysFailure", "name": "AlwaysFailure", "kind": "Action", "parent": 3, "file": "switches.xml", "line": 7, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 3, "file": "switches.xml", "line": 8, "attributes": {"msec": "5000", "_onSuccess": "trail += '' case2''", "_onHalted": "trail += '' case2-halted''"}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 3, "file": "switches.xml", "line": 9, "attributes": {"msec": "1000", "_onSuccess": "trail += '' default2''", "_onHalted": "trail += '' default2-halted''"}}, {"type": "Switch3", "name": "Switch3", "kind": "Control", "parent": 2, "file": "switches.xml", "line": 11, "attributes": {"variable": "{pick}", "case_1": "1", "case_2": "2", "case_3": "3"}}, {"type": "AlwaysFailure", "name": "AlwaysFailure", "kind": "Action", "parent": 7, "file": "switches.xml", "line": 12, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 7, "file": "switches.xml", "line": 13, "attributes": {"msec": "5000", "_onSuccess": "trail += '' case3''", "_onHalted": "trail += '' case3-halted''"}}, {"type": "AlwaysFailure", "name": "AlwaysFailure", "kind": "Action", "parent": 7, "file": "switches.xml", "line": 14, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 7, "file": "switches.xml", "line": 15, "attributes": {"msec": "1000", "_onSuccess": "trail += '' default3''", "_onHalted": "trail += '' default3-halted''"}}, {"type": "Switch4", "name": "Switch4", "kind": "Control", "parent": 2, "file": "switches.xml", "line": 17, "attributes": {"variable": "{pick}", "case_1": "1", "case_2": "2", "case_3": "3", "case_4": "4"}}, {"type": "AlwaysFailure", "name": "AlwaysFailure", "kind": "Action", "parent": 12, "file": "switches.xml", "line": 18, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 12, "file": "switches.xml", "line": 19, "attributes": {"msec": "5000", "_onSuccess": "trail += '' case4''", "_onHalted": "trail += '' case4-halted''"}}, {"type": "AlwaysFailure", "name": "AlwaysFailure", "kind": "Action", "parent": 12, "file": "switches.xml", "line": 20, "attributes": {}}, {"type": "AlwaysFailure", "name": "AlwaysFailure", "kind": "Action", "parent": 12, "file": "switches.xml", "line": 21, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 12, "file": "switches.xml", "line": 22, "attributes": {"msec": "1000", "_onSuccess": "trail += '' default4''", "_onHalted": "trail += '' default4-halted''"}}, {"type": "Switch5", "name": "Switch5", "kind": "Control", "parent": 2, "file": "switches.xml", "line": 24, "attributes": {"variable": "{pick}", "case_1": "1", "case_2": "2", "case_3": "3", "case_4": "4", "case_5": "5"}}, {"type": "AlwaysFailure", "name": "AlwaysFailure", "kind": "Action", "parent": 18, "file": "switches.xml", "line": 25, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 18, "file": "switches.xml", "line": 26, "attributes": {"msec": "5000", "_onSuccess": "trail += '' case5''", "_onHalted": "trail += '' case5-halted''"}}, {"type": "AlwaysFailure", "name": "AlwaysFailure", "kind": "Action", "parent": 18, "file": "switches.xml", "line": 27, "attributes": {}}, {"type": "AlwaysFailure", "name": "AlwaysFailure", "kind": "Action", "parent": 18, "file": "switches.xml", "line": 28, "attributes": {}}, {"type": "AlwaysFailure", "name": "AlwaysFailure", "kind": "Action", "parent": 18, "file": "switches.xml", "line": 29, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 18, "file": "switches.xml", "line": 30, "attributes": {"msec": "1000", "_onSuccess": "trail += '' default5''", "_onHalted": "trail += '' default5-halted''"}}, {"type": "Switch6", "name": "Switch6", "kind": "Control", "parent": 2, "file": "switches.xml", "line": 32, "attributes": {"variable": "{pick}", "case_1": "1", "case_2": "2", "case_3": "3", "case_4": "4", "case_5": "5", "case_6": "6"}}, {"type": "AlwaysFailure", "name": "AlwaysFailure", "kind": "Action", "parent": 25, "file": "switches.xml", "line": 33, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 25, "file": "switches.xml", "line": 34, "attributes": {"msec": "5000", "_onSuccess": "trail += '' case6''", "_onHalted": "trail += '' case6-halted''"}}, {"type": "AlwaysFailure", "name": "AlwaysFailure", "kind": "Action", "parent": 25, "file": "switches.xml", "line": 35, "attributes": {}}, {"type": "AlwaysFailure", "name": "AlwaysFailure", "kind": "Action", "parent": 25, "file": "switches.xml", "line": 36, "attributes": {}}, {"type": "AlwaysFailure", "name": "AlwaysFailure", "kind": "Action", "parent": 25, "file": "switches.xml", "line": 37, "attributes": {}}, {"type": "AlwaysFailure", "name": "AlwaysFailure", "kind": "Action", "parent": 25, "file": "switches.xml", "line": 38, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 25, "file": "switches.xml", "line": 39, "attributes": {"msec": "1000", "_onSuccess": "trail += '' default6''", "_onHalted": "trail += '' default6-halted''"}}, {"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": 2, "file": "switches.xml", "line": 41, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 33, "file": "switches.xml", "line": 42, "attributes": {"msec": "3000"}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 33, "file": "switches.xml", "line": 43, "attributes": {"code": "pick = 9"}}]}');
COMMIT;
