PRAGMA application_id = 1112821066;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE consumed (
    board INTEGER, key TEXT, items INTEGER NOT NULL, writes INTEGER NOT NULL, wall REAL NOT NULL,
    PRIMARY KEY (board, key)
) WITHOUT ROWID;
CREATE TABLE entries (
        board INTEGER, key TEXT, value TEXT, lost TEXT NOT NULL, type TEXT NOT NULL,
        declared INTEGER NOT NULL, writes INTEGER NOT NULL, age REAL NOT NULL, lifetime REAL,
        fallback TEXT, wall REAL NOT NULL, PRIMARY KEY (board, key)
    ) WITHOUT ROWID;
INSERT INTO "entries" VALUES(0,'"trail"','"abc"','','',1,3,0.0,NULL,NULL,1.73567381856107401851e+09);
INSERT INTO "entries" VALUES(1,'"letter"','"b"','','',1,1,0.0,NULL,NULL,1.735673818560095787e+09);
INSERT INTO "entries" VALUES(3,'"letter"','"c"','','',1,1,0.0,NULL,NULL,1.735673818560095787e+09);
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,0.0,1.73567381855967569348e+09,'node',1,'S','');
INSERT INTO "history" VALUES(2,0.0,1.73567381855967569348e+09,'node',4,'S','');
INSERT INTO "history" VALUES(3,0.0,1.73567381855967569348e+09,'node',6,'R','');
INSERT INTO "history" VALUES(4,0.0,1.73567381855967569348e+09,'node',5,'R','');
INSERT INTO "history" VALUES(5,0.0,1.73567381855967569348e+09,'node',3,'R','');
INSERT INTO "history" VALUES(6,0.0,1.73567381855967569348e+09,'node',2,'R','');
INSERT INTO "history" VALUES(7,0.0,1.73567381855967569348e+09,'node',0,'R','');
INSERT INTO "history" VALUES(8,0.0,1.73567381855969476694e+09,'value','Step#1/letter','''b''','');
INSERT INTO "history" VALUES(9,0.0,1.73567381855969738967e+09,'value','again#3/letter','''c''','');
INSERT INTO "history" VALUES(10,0.0,1.73567381855969929699e+09,'value','trail','''ab''','');
INSERT INTO "history" VALUES(11,0.0,1.73567381855970048905e+09,'state','mission','running','');
INSERT INTO "history" VALUES(12,2.0,1.73567381856094288825e+09,'node',6,'S','');
INSERT INTO "history" VALUES(13,2.0,1.73567381856094288825e+09,'node',5,'S','');
INSERT INTO "history" VALUES(14,2.0,1.73567381856094288825e+09,'node',3,'S','');
INSERT INTO "history" VALUES(15,2.0,1.73567381856094288825e+09,'node',2,'S','');
INSERT INTO "history" VALUES(16,2.0,1.73567381856094288825e+09,'node',9,'S','');
INSERT INTO "history" VALUES(17,2.0,1.73567381856094288825e+09,'node',11,'R','');
INSERT INTO "history" VALUES(18,2.0,1.73567381856094288825e+09,'node',10,'R','');
INSERT INTO "history" VALUES(19,2.0,1.73567381856094288825e+09,'node',8,'R','');
INSERT INTO "history" VALUES(20,2.0,1.73567381856094288825e+09,'node',7,'R','');
INSERT INTO "history" VALUES(21,2.0,1.73567381856095838549e+09,'value','trail','''abc''','');
CREATE TABLE nodes (
        node INTEGER PRIMARY KEY, state TEXT NOT NULL, outcome TEXT NOT NULL, mark TEXT NOT NULL,
        reason TEXT NOT NULL, cause INTEGER, timers TEXT NOT NULL, time REAL NOT NULL
    );
INSERT INTO "nodes" VALUES(0,'RUNNING','RUNNING','CURRENT','""',NULL,'{}',2.0);
INSERT INTO "nodes" VALUES(1,'SUCCESS','SUCCESS','CURRENT','""',NULL,'{}',0.0);
INSERT INTO "nodes" VALUES(2,'SUCCESS','SUCCESS','CURRENT','""',NULL,'{}',2.0);
INSERT INTO "nodes" VALUES(3,'IDLE','SUCCESS','CURRENT','""',NULL,'{}',2.0);
INSERT INTO "nodes" VALUES(4,'IDLE','SUCCESS','CURRENT','""',NULL,'{}',2.0);
INSERT INTO "nodes" VALUES(5,'IDLE','SUCCESS','CURRENT','""',NULL,'{}',2.0);
INSERT INTO "nodes" VALUES(6,'IDLE','SUCCESS','CURRENT','""',NULL,'{}',2.0);
INSERT INTO "nodes" VALUES(7,'RUNNING','RUNNING','CURRENT','""',NULL,'{}',2.0);
INSERT INTO "nodes" VALUES(8,'RUNNING','RUNNING','CURRENT','""',NULL,'{}',2.0);
INSERT INTO "nodes" VALUES(9,'SUCCESS','SUCCESS','CURRENT','""',NULL,'{}',2.0);
INSERT INTO "nodes" VALUES(10,'RUNNING','RUNNING','CURRENT','""',NULL,'{}',2.0);
INSERT INTO "nodes" VALUES(11,'RUNNING','RUNNING','CURRENT','""',NULL,'{"deadline": 2.0}',2.0);
CREATE TABLE progress (
        node INTEGER, field TEXT, value TEXT, lost TEXT NOT NULL, PRIMARY KEY (node, field)
    ) WITHOUT ROWID;
INSERT INTO "progress" VALUES(0,'position','2','');
INSERT INTO "progress" VALUES(0,'skipped','0','');
INSERT INTO "progress" VALUES(3,'position','0','');
INSERT INTO "progress" VALUES(3,'skipped','0','');
INSERT INTO "progress" VALUES(8,'position','1','');
INSERT INTO "progress" VALUES(8,'skipped','0','');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('chance','[5, 0]');
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('fingerprint','"743e2a0be7b88de64f83fbc66cf239bcf28df67b5d2b79d2c66830757fa886c8"');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"fadab5e8454047c288972c7386fbeca1"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('started','1735673818.5582058');
INSERT INTO "run" VALUES('state','"running"');
INSERT INTO "run" VALUES('time','2.0');
INSERT INTO "run" VALUES('written','1735673818.5611424');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"nodes": [{"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": null, "file": "trees/includes.xml", "line": 4, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 0, "file": "trees/includes.xml", "line": 5, "attributes": {"code": "trail := ''a''"}}, {"type": "SubTree", "name": "Step", "kind": "SubTree", "parent": 0, "file": "trees/includes.xml", "line": 6, "attributes": {"trail": "{trail}", "letter": "b"}}, {"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": 2, "file": "trees/parts/steps.xml", "line": 4, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 3, "file": "trees/parts/steps.xml", "line": 5, "attributes": {"code": "trail += letter"}}, {"type": "SubTree", "name": "Rest", "kind": "SubTree", "parent": 3, "file": "trees/parts/steps.xml", "line": 6, "attributes": {}}, {"type": "Sleep", "name": "<\u53a8\u623f & \"hall\">", "kind": "Action", "parent": 5, "file": "trees/parts/rest.xml", "line": 3, "attributes": {"msec": "2000"}}, {"type": "SubTree", "name": "again", "kind": "SubTree", "parent": 0, "file": "trees/includes.xml", "line": 7, "attributes": {"trail": "{trail}", "letter": "c"}}, {"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": 7, "file": "trees/parts/steps.xml", "line": 4, "attributes": {}}, {"type": "Script", "name": "Script", "kind": "Action", "parent": 8, "file": "trees/parts/steps.xml", "line": 5, "attributes": {"code": "trail += letter"}}, {"type": "SubTree", "name": "Rest", "kind": "SubTree", "parent": 8, "file": "trees/parts/steps.xml", "line": 6, "attributes": {}}, {"type": "Sleep", "name": "<\u53a8\u623f & \"hall\">", "kind": "Action", "parent": 10, "file": "trees/parts/rest.xml", "line": 3, "attributes": {"msec": "2000"}}, {"type": "SubTree", "name": "Rest", "kind": "SubTree", "parent": 0, "file": "trees/includes.xml", "line": 8, "attributes": {"_autoremap": "true", "_skipIf": "trail == ''''"}}, {"type": "Sleep", "name": "<\u53a8\u623f & \"hall\">", "kind": "Action", "parent": 12, "file": "trees/parts/rest.xml", "line": 3, "attributes": {"msec": "2000"}}], "name": "Main"}');
COMMIT;
