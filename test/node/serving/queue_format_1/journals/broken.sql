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
INSERT INTO "entries" VALUES(0,'"to"','"11;0"','','',1,1,6.19385100003455590922e-03,NULL,NULL,1.73858312701276636122e+09);
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,6.07558599995172698982e-03,1.73858312701203536991e+09,'value','to','''11;0''','');
INSERT INTO "history" VALUES(2,6.07558599995172698982e-03,1.73858312701203823091e+09,'state','mission','waiting','');
INSERT INTO "history" VALUES(3,0.00649285500003316,1.73858312702702689174e+09,'node',0,'R','');
INSERT INTO "history" VALUES(4,6.5517119999185524648e-03,1.73858312702708506587e+09,'state','mission','running','');
INSERT INTO "history" VALUES(5,2.69878060000792174832e-02,1.73858312704752206804e+09,'node',0,'F','the action server ''/navigate_to_pose'' aborted the goal');
INSERT INTO "history" VALUES(6,2.75471850000030826777e-02,1.73858312704808115962e+09,'state','mission','stopping','missions/library.xml:2: ApproachObject: the action server ''/navigate_to_pose'' aborted the goal');
INSERT INTO "history" VALUES(7,3.26556980000987095991e-02,1.73858312705322265622e+09,'state','mission','failed','missions/library.xml:2: ApproachObject: the action server ''/navigate_to_pose'' aborted the goal');
CREATE TABLE nodes (
        node INTEGER PRIMARY KEY, state TEXT NOT NULL, outcome TEXT NOT NULL, mark TEXT NOT NULL,
        reason TEXT NOT NULL, cause INTEGER, timers TEXT NOT NULL, time REAL NOT NULL
    );
INSERT INTO "nodes" VALUES(0,'IDLE','FAILURE','CURRENT','"the action server ''/navigate_to_pose'' aborted the goal"',NULL,'{}',2.76539129999946453608e-02);
CREATE TABLE progress (
        node INTEGER, field TEXT, value TEXT, lost TEXT NOT NULL, PRIMARY KEY (node, field)
    ) WITHOUT ROWID;
INSERT INTO "progress" VALUES(0,'goals_from_tf','{"tuple":[]}','');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('answered_by','""');
INSERT INTO "run" VALUES('chance','[5566091139824794811, 0]');
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failure','{"text": "missions/library.xml:2: ApproachObject: the action server ''/navigate_to_pose'' aborted the goal", "node": 0, "name": "ApproachObject", "type": "ApproachObject", "file": "missions/library.xml", "line": 2, "reason": "the action server ''/navigate_to_pose'' aborted the goal", "path": [{"node": 0, "reason": "the action server ''/navigate_to_pose'' aborted the goal"}], "inputs": [{"port": "target", "key": "to", "value": "''11;0''"}]}');
INSERT INTO "run" VALUES('fingerprint','"90dd5d91d0ad745b777ed69cccea3d3ce8ebd954e9187df8f67e964b37d7dcc2"');
INSERT INTO "run" VALUES('heard','[]');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"fe5ee412589f4eae993c5c9d96cf067a"');
INSERT INTO "run" VALUES('message','"missions/library.xml:2: ApproachObject: the action server ''/navigate_to_pose'' aborted the goal"');
INSERT INTO "run" VALUES('paused','null');
INSERT INTO "run" VALUES('started','1738583127.0060132');
INSERT INTO "run" VALUES('state','"failed"');
INSERT INTO "run" VALUES('time','0.03265569800009871');
INSERT INTO "run" VALUES('verdict','["failed", "missions/library.xml:2: ApproachObject: the action server ''/navigate_to_pose'' aborted the goal"]');
INSERT INTO "run" VALUES('written','1738583127.0534089');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"nodes": [{"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": null, "file": "missions/library.xml", "line": 2, "attributes": {"target": "{to}"}}], "name": "Go"}');
COMMIT;
