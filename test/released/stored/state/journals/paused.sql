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
INSERT INTO "entries" VALUES(0,'"home"','{"record":["bt_mission.ros.messages.poses:poses.py:Pose2D",[["x",7.0],["y",0.0],["yaw",0.0],["frame",""]]]}','','',1,1,1.61461100003634783206e-03,NULL,NULL,1.73567382288615941997e+09);
INSERT INTO "entries" VALUES(0,'"to"','"4;0"','','',1,1,1.62291300000561022898e-03,NULL,NULL,1.73567382288615941997e+09);
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,1.52977499999451538315e-03,1.73567382288570547102e+09,'value','to','''4;0''','');
INSERT INTO "history" VALUES(2,1.52977499999451538315e-03,1.73567382288572216036e+09,'value','home','[7, 0, 0, '''']','');
INSERT INTO "history" VALUES(3,1.52977499999451538315e-03,1.73567382288572359086e+09,'state','mission','waiting','');
INSERT INTO "history" VALUES(4,1.66556800002126692561e-03,1.73567382288832116124e+09,'node',1,'R','');
INSERT INTO "history" VALUES(5,1.66556800002126692561e-03,1.73567382288832116124e+09,'node',0,'R','');
INSERT INTO "history" VALUES(6,1.68701999996301310602e-03,1.73567382288834238046e+09,'state','mission','running','');
INSERT INTO "history" VALUES(7,1.35714340000276934006e-02,1.73567382290022706988e+09,'node',1,'S','');
INSERT INTO "history" VALUES(8,1.35714340000276934006e-02,1.73567382290022706988e+09,'node',2,'R','');
INSERT INTO "history" VALUES(9,1.53320901899996897554e+00,1.73567382442006492614e+09,'node',0,'r','');
INSERT INTO "history" VALUES(10,1.53320901899996897554e+00,1.73567382442006492614e+09,'node',2,'r','');
INSERT INTO "history" VALUES(11,1.53320901899996897554e+00,1.73567382442113304135e+09,'state','mission','paused','');
INSERT INTO "history" VALUES(12,1.53320901899996897554e+00,1.73567382451611495024e+09,'state','mission','stopping','interrupted by SIGTERM');
INSERT INTO "history" VALUES(13,1.53320901899996897554e+00,1.73567382451670241356e+09,'state','mission','suspended','interrupted by SIGTERM');
CREATE TABLE nodes (
        node INTEGER PRIMARY KEY, state TEXT NOT NULL, outcome TEXT NOT NULL, mark TEXT NOT NULL,
        reason TEXT NOT NULL, cause INTEGER, timers TEXT NOT NULL, time REAL NOT NULL
    );
INSERT INTO "nodes" VALUES(0,'RUNNING','RUNNING','SUSPENDED','""',NULL,'{}',1.53320901899996897554e+00);
INSERT INTO "nodes" VALUES(1,'SUCCESS','SUCCESS','CURRENT','""',NULL,'{}',1.36129159999427429283e-02);
INSERT INTO "nodes" VALUES(2,'RUNNING','RUNNING','SUSPENDED','""',NULL,'{}',1.53320901899996897554e+00);
CREATE TABLE progress (
        node INTEGER, field TEXT, value TEXT, lost TEXT NOT NULL, PRIMARY KEY (node, field)
    ) WITHOUT ROWID;
INSERT INTO "progress" VALUES(0,'position','1','');
INSERT INTO "progress" VALUES(0,'skipped','0','');
INSERT INTO "progress" VALUES(1,'goals_from_tf','{"tuple":[]}','');
INSERT INTO "progress" VALUES(2,'goals_from_tf','{"tuple":[]}','');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('answered_by','""');
INSERT INTO "run" VALUES('chance','[5279092648998094365, 0]');
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"1334e3eb70eb1f05681d737577e7c53cf3f7bc08491cf3b43172bbdd42571c5c"');
INSERT INTO "run" VALUES('heard','[]');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"88328e58f996459a9094056e488a5809"');
INSERT INTO "run" VALUES('message','"interrupted by SIGTERM"');
INSERT INTO "run" VALUES('paused','""');
INSERT INTO "run" VALUES('started','1735673822.8841887');
INSERT INTO "run" VALUES('state','"suspended"');
INSERT INTO "run" VALUES('time','1.533209018999969');
INSERT INTO "run" VALUES('verdict','null');
INSERT INTO "run" VALUES('written','1735673824.5167599');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"nodes": [{"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": null, "file": "missions/library.xml", "line": 3, "attributes": {}}, {"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": 0, "file": "missions/library.xml", "line": 3, "attributes": {"target": "1;0"}}, {"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": 0, "file": "missions/library.xml", "line": 3, "attributes": {"target": "{to}"}}, {"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": 0, "file": "missions/library.xml", "line": 3, "attributes": {"target": "3;0"}}], "name": "Trip"}');
COMMIT;
