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
INSERT INTO "entries" VALUES(0,'"home"','{"record":["bt_mission.ros.messages.poses:poses.py:Pose2D",[["x",7.0],["y",0.0],["yaw",0.0],["frame",""]]]}','','',1,1,1.92237000078421260695e-04,NULL,NULL,1.73567382285309934619e+09);
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,1.91849500004082074156e-03,1.73567382284972405431e+09,'state','mission','waiting','');
INSERT INTO "history" VALUES(2,1.94153000006735965143e-03,1.73567382285280966754e+09,'node',0,'S','');
INSERT INTO "history" VALUES(3,2.10089800009427563054e-03,1.7356738228529689312e+09,'value','home','[7, 0, 0, '''']','');
INSERT INTO "history" VALUES(4,2.10361200004172133048e-03,1.73567382285297131536e+09,'state','mission','stopping','');
INSERT INTO "history" VALUES(5,2.72047300006761361146e-03,1.73567382285359835623e+09,'state','mission','succeeded','');
CREATE TABLE nodes (
        node INTEGER PRIMARY KEY, state TEXT NOT NULL, outcome TEXT NOT NULL, mark TEXT NOT NULL,
        reason TEXT NOT NULL, cause INTEGER, timers TEXT NOT NULL, time REAL NOT NULL
    );
INSERT INTO "nodes" VALUES(0,'IDLE','SUCCESS','CURRENT','""',NULL,'{}',2.14098800006468081846e-03);
CREATE TABLE progress (
        node INTEGER, field TEXT, value TEXT, lost TEXT NOT NULL, PRIMARY KEY (node, field)
    ) WITHOUT ROWID;
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('answered_by','""');
INSERT INTO "run" VALUES('chance','[252506847118356692, 0]');
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"2f299b7811817b44a1dbfec34048c8e529c56118d505c2e734a148a08716d7ab"');
INSERT INTO "run" VALUES('heard','[]');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"c2613377868e43bb88639b075cfa65a4"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('paused','null');
INSERT INTO "run" VALUES('started','1735673822.8478646');
INSERT INTO "run" VALUES('state','"succeeded"');
INSERT INTO "run" VALUES('time','0.0027204730000676136');
INSERT INTO "run" VALUES('verdict','["succeeded", ""]');
INSERT INTO "run" VALUES('written','1735673822.853653');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"nodes": [{"type": "Home", "name": "Home", "kind": "Action", "parent": null, "file": "missions/library.xml", "line": 6, "attributes": {"pose": "{home}"}}], "name": "Learn"}');
COMMIT;
