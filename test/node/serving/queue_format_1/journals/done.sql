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
INSERT INTO "entries" VALUES(0,'"to"','"10;0"','','',1,1,7.72475100006886350456e-03,NULL,NULL,1.73858312693373727795e+09);
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,7.56060799994884291663e-03,1.73858312693289518354e+09,'value','to','''10;0''','');
INSERT INTO "history" VALUES(2,7.56060799994884291663e-03,1.73858312693289947511e+09,'state','mission','waiting','');
INSERT INTO "history" VALUES(3,0.00807884699997885,1.7385831269457502365e+09,'node',0,'R','');
INSERT INTO "history" VALUES(4,0.0081467170000451,1.73858312694581675534e+09,'state','mission','running','');
INSERT INTO "history" VALUES(5,0.0267530789999455,1.73858312696442413335e+09,'node',0,'S','');
INSERT INTO "history" VALUES(6,2.70723420001104386756e-02,1.73858312696474266058e+09,'state','mission','stopping','');
INSERT INTO "history" VALUES(7,3.15423880001617362722e-02,1.73858312696924042698e+09,'state','mission','succeeded','');
CREATE TABLE nodes (
        node INTEGER PRIMARY KEY, state TEXT NOT NULL, outcome TEXT NOT NULL, mark TEXT NOT NULL,
        reason TEXT NOT NULL, cause INTEGER, timers TEXT NOT NULL, time REAL NOT NULL
    );
INSERT INTO "nodes" VALUES(0,'IDLE','SUCCESS','CURRENT','""',NULL,'{}',2.72087840000949654495e-02);
CREATE TABLE progress (
        node INTEGER, field TEXT, value TEXT, lost TEXT NOT NULL, PRIMARY KEY (node, field)
    ) WITHOUT ROWID;
INSERT INTO "progress" VALUES(0,'goals_from_tf','{"tuple":[]}','');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('answered_by','""');
INSERT INTO "run" VALUES('chance','[3661381999451130087, 0]');
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"90dd5d91d0ad745b777ed69cccea3d3ce8ebd954e9187df8f67e964b37d7dcc2"');
INSERT INTO "run" VALUES('heard','[]');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"59590ca27e464aae95fb0b99aea73b24"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('paused','null');
INSERT INTO "run" VALUES('started','1738583126.925358');
INSERT INTO "run" VALUES('state','"succeeded"');
INSERT INTO "run" VALUES('time','0.031542388000161736');
INSERT INTO "run" VALUES('verdict','["succeeded", ""]');
INSERT INTO "run" VALUES('written','1738583126.9693992');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"nodes": [{"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": null, "file": "missions/library.xml", "line": 2, "attributes": {"target": "{to}"}}], "name": "Go"}');
COMMIT;
