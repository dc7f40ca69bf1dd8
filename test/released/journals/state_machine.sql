PRAGMA application_id = 1112821066;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE entries (
    board INTEGER, key TEXT, value TEXT, details TEXT NOT NULL, PRIMARY KEY (board, key)
) WITHOUT ROWID;
INSERT INTO "entries" VALUES(0,'mode','"idle"','{"writes": 2, "declared": true, "type": "str"}');
INSERT INTO "entries" VALUES(0,'trail','"start boot rest idle"','{"writes": 4, "declared": true}');
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,0.0,1735689600.0,'node',1,'S','');
INSERT INTO "history" VALUES(2,0.0,1735689600.0,'node',5,'S','');
INSERT INTO "history" VALUES(3,0.0,1735689600.0,'node',4,'S','');
INSERT INTO "history" VALUES(4,0.0,1735689600.0,'node',3,'R','');
INSERT INTO "history" VALUES(5,0.0,1735689600.0,'node',14,'S','');
INSERT INTO "history" VALUES(6,0.0,1735689600.0,'node',13,'S','');
INSERT INTO "history" VALUES(7,0.0,1735689600.0,'node',12,'R','');
INSERT INTO "history" VALUES(8,0.0,1735689600.0,'node',16,'R','');
INSERT INTO "history" VALUES(9,0.0,1735689600.0,'node',15,'R','');
INSERT INTO "history" VALUES(10,0.0,1735689600.0,'node',2,'R','');
INSERT INTO "history" VALUES(11,0.0,1735689600.0,'node',0,'R','');
INSERT INTO "history" VALUES(12,0.0,1735689600.0,'value','trail','''start boot rest''','');
INSERT INTO "history" VALUES(13,0.0,1735689600.0,'value','mode','''idle''','');
INSERT INTO "history" VALUES(14,0.0,1735689600.0,'state','mission','running','');
INSERT INTO "history" VALUES(15,1.0,1735689601.0,'node',7,'S','');
INSERT INTO "history" VALUES(16,1.0,1735689601.0,'node',6,'S','');
INSERT INTO "history" VALUES(17,1.0,1735689601.0,'value','trail','''start boot rest idle''','');
INSERT INTO "history" VALUES(18,3.0,1735689603.0,'node',16,'S','');
INSERT INTO "history" VALUES(19,3.0,1735689603.0,'node',17,'S','');
INSERT INTO "history" VALUES(20,3.0,1735689603.0,'node',18,'R','');
CREATE TABLE progress (node INTEGER PRIMARY KEY, saved TEXT NOT NULL);
INSERT INTO "progress" VALUES(0,'["RUNNING","RUNNING","",null,[1,0]]');
INSERT INTO "progress" VALUES(1,'["SUCCESS","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(2,'["RUNNING","RUNNING","",null,[0,0]]');
INSERT INTO "progress" VALUES(3,'["RUNNING","RUNNING","",null,["idle","SUCCESS",[["order","tea"]]]]');
INSERT INTO "progress" VALUES(4,'["IDLE","SUCCESS","",null,[0,0]]');
INSERT INTO "progress" VALUES(5,'["IDLE","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(6,'["SUCCESS","SUCCESS","",null,[0,0]]');
INSERT INTO "progress" VALUES(7,'["IDLE","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(12,'["RUNNING","RUNNING","",null,["rest","SUCCESS",[]]]');
INSERT INTO "progress" VALUES(13,'["SUCCESS","SUCCESS","",null,[0,0]]');
INSERT INTO "progress" VALUES(14,'["IDLE","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(15,'["RUNNING","RUNNING","",null,[2,0]]');
INSERT INTO "progress" VALUES(16,'["SUCCESS","SUCCESS","",null,[null]]');
INSERT INTO "progress" VALUES(17,'["SUCCESS","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(18,'["RUNNING","RUNNING","",null,[4.0]]');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"c1db10f5571e9da5785a0c0bcbb1ebbb2653c8b3802d01e9d5ddac5246b89c7d"');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"7991aaf3ec7244ea957b3952ac13adbb"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('started','1735689600.0');
INSERT INTO "run" VALUES('state','"running"');
INSERT INTO "run" VALUES('time','3.0');
INSERT INTO "run" VALUES('written','1735689603.0');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"name": "Main", "nodes": [{"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": null, "file": "state_machine.xml", "line": 3, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 0, "file": "state_machine.xml", "line": 4, "attributes": {"code": "trail := ''start''"}}, {"type": "ParallelAll", "name": "ParallelAll", "kind": "Control", "parent": 0, "file": "state_machine.xml", "line": 5, "attributes": {"max_failures": "-1"}}, {"type": "StateMachine", "name": "StateMachine", "kind": "Control", "parent": 2, "file": "state_machine.xml", "line": 6, "attributes": {"state": "{mode}", "payload": "{order}", "transitions": "boot -> idle on SUCCESS; idle -> work on order; work -> SUCCESS on SUCCESS"}}, {"type": "Sequence", "name": "boot", "kind": "Control", "parent": 3, "file": "state_machine.xml", "line": 7, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 4, "file": "state_machine.xml", "line": 8, "attributes": {"code": "trail += '' boot''"}}, {"type": "Sequence", "name": "idle", "kind": "Control", "parent": 3, "file": "state_machine.xml", "line": 10, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 6, "file": "state_machine.xml", "line": 11, "attributes": {"code": "trail += '' idle''"}}, {"type": "Sequence", "name": "work", "kind": "Control", "parent": 3, "file": "state_machine.xml", "line": 13, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 8, "file": "state_machine.xml", "line": 14, "attributes": {"msec": "2000"}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 8, "file": "state_machine.xml", "line": 15, "attributes": {"code": "trail = trail .. '' '' .. mode"}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 8, "file": "state_machine.xml", "line": 16, "attributes": {"code": "trail = trail .. '' '' .. order"}}, {"type": "StateMachine", "name": "StateMachine", "kind": "Control", "parent": 2, "file": "state_machine.xml", "line": 19, "attributes": {"transitions": "rest -> SUCCESS on wake"}}, {"type": "Sequence", "name": "rest", "kind": "Control", "parent": 12, "file": "state_machine.xml", "line": 20, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 13, "file": "state_machine.xml", "line": 21, "attributes": {"code": "trail += '' rest''"}}, {"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": 2, "file": "state_machine.xml", "line": 24, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 15, "file": "state_machine.xml", "line": 25, "attributes": {"msec": "3000"}}, {"type": "FireEvent", "name": "FireEvent", "kind": "Action", "parent": 15, "file": "state_machine.xml", "line": 26, "attributes": {"event": "order", "payload": "tea"}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 15, "file": "state_machine.xml", "line": 27, "attributes": {"msec": "1000"}}, {"type": "FireEvent", "name": "FireEvent", "kind": "Action", "parent": 15, "file": "state_machine.xml", "line": 28, "attributes": {"event": "wake", "payload": ""}}]}');
COMMIT;
