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
INSERT INTO "entries" VALUES(0,'"home"','{"record":["bt_mission.ros.messages.poses:poses.py:Pose2D",[["x",7.0],["y",0.0],["yaw",0.0],["frame",""]]]}','','',1,1,1.63631299994904111372e-03,NULL,NULL,1.73567382285998320578e+09);
INSERT INTO "entries" VALUES(0,'"to"','"2;0"','','',1,1,1.64535599992632342036e-03,NULL,NULL,1.73567382285998320578e+09);
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,1.59596299999975599348e-03,1.73567382285955357549e+09,'value','to','''2;0''','');
INSERT INTO "history" VALUES(2,1.59596299999975599348e-03,1.73567382285957455632e+09,'value','home','[7, 0, 0, '''']','');
INSERT INTO "history" VALUES(3,1.59596299999975599348e-03,1.73567382285957646365e+09,'state','mission','waiting','');
INSERT INTO "history" VALUES(4,1.88793899997108383104e-03,1.73567382286224198336e+09,'node',1,'R','');
INSERT INTO "history" VALUES(5,1.88793899997108383104e-03,1.73567382286224198336e+09,'node',0,'R','');
INSERT INTO "history" VALUES(6,1.91657200002737226895e-03,1735673822.86227,'state','mission','running','');
INSERT INTO "history" VALUES(7,9.99203899993972299853e-03,1.73567382287034606934e+09,'node',1,'S','');
INSERT INTO "history" VALUES(8,9.99203899993972299853e-03,1.73567382287034606934e+09,'node',2,'R','');
INSERT INTO "history" VALUES(9,1.87065899999652174301e-02,1.7356738228792226315e+09,'node',0,'r','');
INSERT INTO "history" VALUES(10,1.87065899999652174301e-02,1.7356738228792226315e+09,'node',2,'r','');
INSERT INTO "history" VALUES(11,1.87065899999652174301e-02,1.73567382287937140459e+09,'state','mission','stopping','pre-empted by the job ''paused''');
INSERT INTO "history" VALUES(12,1.87065899999652174301e-02,1.73567382288042092327e+09,'state','mission','suspended','pre-empted by the job ''paused''');
CREATE TABLE nodes (
        node INTEGER PRIMARY KEY, state TEXT NOT NULL, outcome TEXT NOT NULL, mark TEXT NOT NULL,
        reason TEXT NOT NULL, cause INTEGER, timers TEXT NOT NULL, time REAL NOT NULL
    );
INSERT INTO "nodes" VALUES(0,'RUNNING','RUNNING','SUSPENDED','""',NULL,'{}',1.87065899999652174301e-02);
INSERT INTO "nodes" VALUES(1,'SUCCESS','SUCCESS','CURRENT','""',NULL,'{}',1.00383079999346591648e-02);
INSERT INTO "nodes" VALUES(2,'RUNNING','RUNNING','SUSPENDED','""',NULL,'{}',1.87065899999652174301e-02);
CREATE TABLE progress (
        node INTEGER, field TEXT, value TEXT, lost TEXT NOT NULL, PRIMARY KEY (node, field)
    ) WITHOUT ROWID;
INSERT INTO "progress" VALUES(0,'position','1','');
INSERT INTO "progress" VALUES(0,'skipped','0','');
INSERT INTO "progress" VALUES(1,'goals_from_tf','{"tuple":[]}','');
INSERT INTO "progress" VALUES(2,'goals_from_tf','{"tuple":[]}','');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('answered_by','""');
INSERT INTO "run" VALUES('chance','[11503705477062639478, 0]');
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"1334e3eb70eb1f05681d737577e7c53cf3f7bc08491cf3b43172bbdd42571c5c"');
INSERT INTO "run" VALUES('heard','[]');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"e8ad54a382c444d5ac0f18211feebaf1"');
INSERT INTO "run" VALUES('message','"pre-empted by the job ''paused''"');
INSERT INTO "run" VALUES('paused','null');
INSERT INTO "run" VALUES('started','1735673822.858039');
INSERT INTO "run" VALUES('state','"suspended"');
INSERT INTO "run" VALUES('time','0.018706589999965217');
INSERT INTO "run" VALUES('verdict','null');
INSERT INTO "run" VALUES('written','1735673822.8804681');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"nodes": [{"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": null, "file": "missions/library.xml", "line": 3, "attributes": {}}, {"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": 0, "file": "missions/library.xml", "line": 3, "attributes": {"target": "1;0"}}, {"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": 0, "file": "missions/library.xml", "line": 3, "attributes": {"target": "{to}"}}, {"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": 0, "file": "missions/library.xml", "line": 3, "attributes": {"target": "3;0"}}], "name": "Trip"}');
COMMIT;
