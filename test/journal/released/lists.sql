PRAGMA application_id = 1112821066;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE entries (
    board INTEGER, key TEXT, value TEXT, details TEXT NOT NULL, PRIMARY KEY (board, key)
) WITHOUT ROWID;
INSERT INTO "entries" VALUES(0,'names','"a|b; c;"','{"writes": 1, "declared": true}');
INSERT INTO "entries" VALUES(0,'others','"[d];None"','{"writes": 1, "declared": true}');
INSERT INTO "entries" VALUES(0,'plain','"1;2.5;true"','{"writes": 1, "declared": true}');
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,0.0,1.79854547538158631323e+09,'node',1,'S','');
INSERT INTO "history" VALUES(2,0.0,1.79854547538158631323e+09,'node',2,'S','');
INSERT INTO "history" VALUES(3,0.0,1.79854547538158631323e+09,'node',3,'S','');
INSERT INTO "history" VALUES(4,0.0,1.79854547538158631323e+09,'node',4,'R','');
INSERT INTO "history" VALUES(5,0.0,1.79854547538158631323e+09,'node',0,'R','');
INSERT INTO "history" VALUES(6,0.0,1.79854547538162732123e+09,'value','names','''a|b; c;''','');
INSERT INTO "history" VALUES(7,0.0,1.79854547538163399701e+09,'value','others','''[d];None''','');
INSERT INTO "history" VALUES(8,0.0,1798545475.38164,'value','plain','''1;2.5;true''','');
INSERT INTO "history" VALUES(9,0.0,1.79854547538164567951e+09,'state','mission','running','');
CREATE TABLE progress (node INTEGER PRIMARY KEY, saved TEXT NOT NULL);
INSERT INTO "progress" VALUES(0,'["RUNNING","RUNNING","",null,[3,0]]');
INSERT INTO "progress" VALUES(1,'["SUCCESS","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(2,'["SUCCESS","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(3,'["SUCCESS","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(4,'["RUNNING","RUNNING","",null,[2.0]]');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"6d17fb7d4b972ed49fdb0603760cdeaf66760fceee076d5febfe2032826afcec"');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"cd268d2b27e64e9a93cc50ac3ed07aa7"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('started','1798545475.373535');
INSERT INTO "run" VALUES('state','"running"');
INSERT INTO "run" VALUES('time','1.0');
INSERT INTO "run" VALUES('written','1798545475.3845901');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"name": "Main", "nodes": [{"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": null, "file": "lists.json", "line": 1, "attributes": {}}, {"type": "SetBlackboard", "name": "SetBlackboard", "kind": "Action", "parent": 0, "file": "lists.json", "line": 4, "attributes": {"output_key": "names", "value": "a|b; c;"}}, {"type": "SetBlackboard", "name": "SetBlackboard", "kind": "Action", "parent": 0, "file": "lists.json", "line": 5, "attributes": {"output_key": "others", "value": "[d];None"}}, {"type": "SetBlackboard", "name": "SetBlackboard", "kind": "Action", "parent": 0, "file": "lists.json", "line": 6, "attributes": {"output_key": "plain", "value": "1;2.5;true"}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 0, "file": "lists.json", "line": 7, "attributes": {"msec": "2000"}}]}');
COMMIT;
