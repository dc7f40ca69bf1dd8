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
INSERT INTO "entries" VALUES(0,'"to"','"4;0"','','',1,1,5.36225899986675358377e-03,NULL,NULL,1.73858312724541187285e+09);
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO "goals" VALUES(X'372C0CF194A74A47BB529AB25C57C363','/navigate_to_pose','nav2_msgs/action/NavigateToPose',0);
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,5.34962000006089510861e-03,1738583127.24301,'value','to','''4;0''','');
INSERT INTO "history" VALUES(2,5.34962000006089510861e-03,1.7385831272430131435e+09,'state','mission','waiting','');
INSERT INTO "history" VALUES(3,5.77592200011167733464e-03,1.7385831272633686066e+09,'node',1,'R','');
INSERT INTO "history" VALUES(4,5.77592200011167733464e-03,1.7385831272633686066e+09,'node',0,'R','');
INSERT INTO "history" VALUES(5,5.83413800018206529784e-03,1.73858312726342558854e+09,'state','mission','running','');
INSERT INTO "history" VALUES(6,2.68405770000299526145e-02,1.73858312728443408019e+09,'node',1,'S','');
INSERT INTO "history" VALUES(7,2.68405770000299526145e-02,1.73858312728443408019e+09,'node',2,'R','');
CREATE TABLE nodes (
        node INTEGER PRIMARY KEY, state TEXT NOT NULL, outcome TEXT NOT NULL, mark TEXT NOT NULL,
        reason TEXT NOT NULL, cause INTEGER, timers TEXT NOT NULL, time REAL NOT NULL
    );
INSERT INTO "nodes" VALUES(0,'RUNNING','RUNNING','CURRENT','""',NULL,'{}',2.69844300000841030851e-02);
INSERT INTO "nodes" VALUES(1,'SUCCESS','SUCCESS','CURRENT','""',NULL,'{}',2.69844300000841030851e-02);
INSERT INTO "nodes" VALUES(2,'RUNNING','RUNNING','CURRENT','""',NULL,'{}',2.69844300000841030851e-02);
CREATE TABLE progress (
        node INTEGER, field TEXT, value TEXT, lost TEXT NOT NULL, PRIMARY KEY (node, field)
    ) WITHOUT ROWID;
INSERT INTO "progress" VALUES(0,'began','true','');
INSERT INTO "progress" VALUES(0,'body_result','"SUCCESS"','');
INSERT INTO "progress" VALUES(1,'goals_from_tf','{"tuple":[]}','');
INSERT INTO "progress" VALUES(2,'goals_from_tf','{"tuple":[]}','');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('answered_by','""');
INSERT INTO "run" VALUES('chance','[16280500884060023111, 0]');
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"6a63317df1cb9e4b5f4ca6a6e82944d37f7719afa79474e88c9830d542671a75"');
INSERT INTO "run" VALUES('heard','[]');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"b94704f3adfe488e9ef647cc4a85c6c1"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('paused','null');
INSERT INTO "run" VALUES('started','1738583127.237856');
INSERT INTO "run" VALUES('state','"running"');
INSERT INTO "run" VALUES('time','0.026984430000084103');
INSERT INTO "run" VALUES('verdict','null');
INSERT INTO "run" VALUES('written','1738583127.2881203');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"nodes": [{"type": "Finally", "name": "Finally", "kind": "Control", "parent": null, "file": "missions/library.xml", "line": 4, "attributes": {"timeout": "60"}}, {"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": 0, "file": "missions/library.xml", "line": 4, "attributes": {"target": "{to}"}}, {"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": 0, "file": "missions/library.xml", "line": 4, "attributes": {"target": "9;0"}}], "name": "Tidy"}');
COMMIT;
