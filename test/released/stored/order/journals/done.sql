PRAGMA application_id = 1112821066;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE consumed (
        board INTEGER, key TEXT, items INTEGER NOT NULL, writes INTEGER NOT NULL,
        wall REAL NOT NULL, PRIMARY KEY (board, key)
    ) WITHOUT ROWID;
CREATE TABLE entries (
        board INTEGER, key TEXT, value TEXT, lost TEXT NOT NULL, type TEXT NOT NULL,
        declared INTEGER NOT NULL, writes INTEGER NOT NULL, age REAL NOT NULL, lifetime REAL,
        fallback TEXT, wall REAL NOT NULL, PRIMARY KEY (board, key)
    ) WITHOUT ROWID;
CREATE TABLE files (content TEXT NOT NULL);
INSERT INTO "files" VALUES('null');
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,4.77002200022980105131e-03,1.69875879415086555477e+09,'state','mission','waiting','');
INSERT INTO "history" VALUES(2,4.8063159993034787476e-03,1.69875879415959072111e+09,'node',0,'S','');
INSERT INTO "history" VALUES(3,5.08620399887149687856e-03,1.6987587941598696708e+09,'state','mission','stopping','');
INSERT INTO "history" VALUES(4,0.00567822799894202,1.69875879416103696822e+09,'state','mission','succeeded','');
CREATE TABLE nodes (
        node INTEGER PRIMARY KEY, state TEXT NOT NULL, outcome TEXT NOT NULL, mark TEXT NOT NULL,
        reason TEXT NOT NULL, cause INTEGER, timers TEXT NOT NULL, time REAL NOT NULL
    );
INSERT INTO "nodes" VALUES(0,'IDLE','SUCCESS','CURRENT','""',NULL,'{}',5.17326399858575314283e-03);
CREATE TABLE progress (
        node INTEGER, field TEXT, value TEXT, lost TEXT NOT NULL, PRIMARY KEY (node, field)
    ) WITHOUT ROWID;
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('answered_by','""');
INSERT INTO "run" VALUES('chance','[7737352208927904788, 0]');
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failed_cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"1a7cd1ad66bcfde8f90ee27cfe6de2dbc285f065e16c7775bb01a8145f9eaa65"');
INSERT INTO "run" VALUES('heard','[]');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"8881c14585914d0a8f745fa06dbbec0b"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('paused','null');
INSERT INTO "run" VALUES('robot','[null, null, [], null, null, [], []]');
INSERT INTO "run" VALUES('started','1698758794.1424844');
INSERT INTO "run" VALUES('state','"succeeded"');
INSERT INTO "run" VALUES('time','0.00567822799894202');
INSERT INTO "run" VALUES('verdict','["succeeded", ""]');
INSERT INTO "run" VALUES('written','1698758794.1611674');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"nodes": [{"type": "AlwaysSuccess", "name": "AlwaysSuccess", "kind": "Action", "parent": null, "file": "missions/library.xml", "line": 4, "attributes": {}}], "name": "Nothing"}');
COMMIT;
