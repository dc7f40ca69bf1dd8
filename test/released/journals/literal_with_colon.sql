PRAGMA application_id = 1112821066;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE entries (
    board INTEGER, key TEXT, value TEXT, details TEXT NOT NULL, PRIMARY KEY (board, key)
) WITHOUT ROWID;
INSERT INTO "entries" VALUES(0,'trail','"start"','{"writes": 1, "declared": true}');
INSERT INTO "entries" VALUES(1,'note',NULL,'{"writes": 1, "declared": true, "lost": "a LiteralText is neither plain nor a ROS message"}');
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
INSERT INTO "history" VALUES(6,0.0,1735689600.0,'value','Round#1/note','''Ward 3: bed 12''','');
INSERT INTO "history" VALUES(7,0.0,1735689600.0,'value','trail','''start''','');
INSERT INTO "history" VALUES(8,0.0,1735689600.0,'state','mission','running','');
CREATE TABLE progress (node INTEGER PRIMARY KEY, saved TEXT NOT NULL);
INSERT INTO "progress" VALUES(0,'["RUNNING","RUNNING","",null,[1,0]]');
INSERT INTO "progress" VALUES(1,'["SUCCESS","SUCCESS","",null,[]]');
INSERT INTO "progress" VALUES(2,'["RUNNING","RUNNING","",null,[]]');
INSERT INTO "progress" VALUES(3,'["RUNNING","RUNNING","",null,[0,0]]');
INSERT INTO "progress" VALUES(4,'["RUNNING","RUNNING","",null,[5.0]]');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"c96cc47c017705ab8d824d244fe7ac83bc51e3c44cb0b389815c3e2f4114958d"');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"ff1a5e93cbe24bc3840933711b03268d"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('started','1735689600.0');
INSERT INTO "run" VALUES('state','"running"');
INSERT INTO "run" VALUES('time','3.0');
INSERT INTO "run" VALUES('written','1735689603.0');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"name": "Main", "nodes": [{"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": null, "file": "literal_with_colon.xml", "line": 3, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 0, "file": "literal_with_colon.xml", "line": 4, "attributes": {"code": "trail := ''start''"}}, {"type": "SubTree", "name": "Round", "kind": "SubTree", "parent": 0, "file": "literal_with_colon.xml", "line": 5, "attributes": {"note": "Ward 3: bed 12"}}, {"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": 2, "file": "literal_with_colon.xml", "line": 9, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 3, "file": "literal_with_colon.xml", "line": 10, "attributes": {"msec": "5000"}}, {"type": "Fallback", "name": "Fallback", "kind": "Control", "parent": 3, "file": "literal_with_colon.xml", "line": 11, "attributes": {}}, {"type": "SetBlackboard", "name": "SetBlackboard", "kind": "Action", "parent": 5, "file": "literal_with_colon.xml", "line": 12, "attributes": {"value": "{note}", "output_key": "@read"}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 5, "file": "literal_with_colon.xml", "line": 13, "attributes": {"code": "@read := ''nothing''"}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 3, "file": "literal_with_colon.xml", "line": 15, "attributes": {"code": "@trail = @trail .. '' '' .. @read"}}]}');
COMMIT;
