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
INSERT INTO "entries" VALUES(0,'"to"','"2;0"','','',1,1,9.88157800020417198538e-03,NULL,NULL,1.73858312710237884524e+09);
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,9.74626799984434910584e-03,1.73858312710162186621e+09,'value','to','''2;0''','');
INSERT INTO "history" VALUES(2,9.74626799984434910584e-03,1.7385831271016247272e+09,'state','mission','waiting','');
INSERT INTO "history" VALUES(3,1.33377519998703064629e-02,1.73858312711630678173e+09,'node',1,'R','');
INSERT INTO "history" VALUES(4,1.33377519998703064629e-02,1.73858312711630678173e+09,'node',0,'R','');
INSERT INTO "history" VALUES(5,1.34143049997419439023e-02,1.73858312711638116841e+09,'state','mission','running','');
INSERT INTO "history" VALUES(6,2.65097979997790389461e-02,1.73858312712947773933e+09,'node',1,'S','');
INSERT INTO "history" VALUES(7,2.65097979997790389461e-02,1.73858312712947773933e+09,'node',2,'R','');
INSERT INTO "history" VALUES(8,9.89189349998014222364e-02,1.73858312720221114153e+09,'node',0,'r','');
INSERT INTO "history" VALUES(9,9.89189349998014222364e-02,1.73858312720221114153e+09,'node',2,'r','');
INSERT INTO "history" VALUES(10,9.89189349998014222364e-02,1.7385831272025923729e+09,'state','mission','stopping','pre-empted by the job ''urgent''');
INSERT INTO "history" VALUES(11,9.89189349998014222364e-02,1.73858312721055817609e+09,'state','mission','suspended','pre-empted by the job ''urgent''');
CREATE TABLE nodes (
        node INTEGER PRIMARY KEY, state TEXT NOT NULL, outcome TEXT NOT NULL, mark TEXT NOT NULL,
        reason TEXT NOT NULL, cause INTEGER, timers TEXT NOT NULL, time REAL NOT NULL
    );
INSERT INTO "nodes" VALUES(0,'RUNNING','RUNNING','SUSPENDED','""',NULL,'{}',9.89189349998014222364e-02);
INSERT INTO "nodes" VALUES(1,'SUCCESS','SUCCESS','CURRENT','""',NULL,'{}',2.66316279996772209415e-02);
INSERT INTO "nodes" VALUES(2,'RUNNING','RUNNING','SUSPENDED','""',NULL,'{}',9.89189349998014222364e-02);
CREATE TABLE progress (
        node INTEGER, field TEXT, value TEXT, lost TEXT NOT NULL, PRIMARY KEY (node, field)
    ) WITHOUT ROWID;
INSERT INTO "progress" VALUES(0,'position','1','');
INSERT INTO "progress" VALUES(0,'skipped','0','');
INSERT INTO "progress" VALUES(1,'goals_from_tf','{"tuple":[]}','');
INSERT INTO "progress" VALUES(2,'goals_from_tf','{"tuple":[]}','');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('answered_by','""');
INSERT INTO "run" VALUES('chance','[9866327981794960265, 0]');
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"1334e3eb70eb1f05681d737577e7c53cf3f7bc08491cf3b43172bbdd42571c5c"');
INSERT INTO "run" VALUES('heard','[]');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"9654bb1177be441896e15ce7698173e6"');
INSERT INTO "run" VALUES('message','"pre-empted by the job ''urgent''"');
INSERT INTO "run" VALUES('paused','null');
INSERT INTO "run" VALUES('started','1738583127.0919232');
INSERT INTO "run" VALUES('state','"suspended"');
INSERT INTO "run" VALUES('time','0.09891893499980142');
INSERT INTO "run" VALUES('verdict','null');
INSERT INTO "run" VALUES('written','1738583127.210664');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"nodes": [{"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": null, "file": "missions/library.xml", "line": 3, "attributes": {}}, {"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": 0, "file": "missions/library.xml", "line": 3, "attributes": {"target": "1;0"}}, {"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": 0, "file": "missions/library.xml", "line": 3, "attributes": {"target": "{to}"}}, {"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": 0, "file": "missions/library.xml", "line": 3, "attributes": {"target": "3;0"}}], "name": "Trip"}');
COMMIT;
