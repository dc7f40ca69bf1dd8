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
INSERT INTO "entries" VALUES(0,'"from"','"shelf"','','',1,1,1.0223827409582429027e+04,NULL,NULL,1.69875878577624201772e+09);
INSERT INTO "entries" VALUES(0,'"to"','"ward"','','',1,1,1.02238274084975200826e+04,NULL,NULL,1.69875878577624201772e+09);
CREATE TABLE files (content TEXT NOT NULL);
INSERT INTO "files" VALUES('null');
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,1.57521840001209056936e-02,1.6987485619594929218e+09,'value','from','''shelf''','');
INSERT INTO "history" VALUES(2,1.57521840001209056936e-02,1.69874856195949792865e+09,'value','to','''ward''','');
INSERT INTO "history" VALUES(3,1.57521840001209056936e-02,1.69874856195949983598e+09,'state','mission','waiting','');
INSERT INTO "history" VALUES(4,2.30840910003280441742e-02,1.69874856200098180766e+09,'node',2,'R','');
INSERT INTO "history" VALUES(5,2.30840910003280441742e-02,1.69874856200098180766e+09,'node',1,'R','');
INSERT INTO "history" VALUES(6,2.30840910003280441742e-02,1.69874856200098180766e+09,'node',0,'R','');
INSERT INTO "history" VALUES(7,2.31559280000510625541e-02,1.69874856200105142593e+09,'state','mission','running','');
INSERT INTO "history" VALUES(8,4.0701683999941451475e-02,1.69874856201859736437e+09,'node',2,'S','');
INSERT INTO "history" VALUES(9,4.0701683999941451475e-02,1.69874856201859736437e+09,'node',3,'R','');
INSERT INTO "history" VALUES(10,5.71871980000651092268e-02,1.698748562035082817e+09,'node',3,'S','');
INSERT INTO "history" VALUES(11,5.71871980000651092268e-02,1.698748562035082817e+09,'node',4,'R','');
INSERT INTO "history" VALUES(12,7.64889760002915863879e-02,1.69874856205438494677e+09,'node',4,'S','');
INSERT INTO "history" VALUES(13,7.64889760002915863879e-02,1.69874856205438494677e+09,'node',5,'R','');
INSERT INTO "history" VALUES(14,9.2762842999945860356e-02,1.69874856207065820699e+09,'node',5,'S','');
INSERT INTO "history" VALUES(15,9.2762842999945860356e-02,1.69874856207065820699e+09,'node',6,'R','');
INSERT INTO "history" VALUES(16,9.28206800003863463643e-02,1.69875878576169013979e+09,'node',0,'r','');
INSERT INTO "history" VALUES(17,9.28206800003863463643e-02,1.69875878576169013979e+09,'node',1,'r','');
INSERT INTO "history" VALUES(18,9.28206800003863463643e-02,1.69875878576169013979e+09,'node',6,'r','');
INSERT INTO "history" VALUES(19,9.28206800003863463643e-02,1.69875878577139282224e+09,'robot','place','ward','at ward');
INSERT INTO "history" VALUES(20,9.28206800003863463643e-02,1.69875878577139568324e+09,'robot','load','a load from ''shelf''','');
INSERT INTO "history" VALUES(21,9.28206800003863463643e-02,1.69875878577170681955e+09,'value','from','''shelf''','');
INSERT INTO "history" VALUES(22,9.28206800003863463643e-02,1.6987587857717108726e+09,'value','to','''ward''','');
INSERT INTO "history" VALUES(23,9.28206800003863463643e-02,1.69875878577171254154e+09,'state','mission','waiting','');
INSERT INTO "history" VALUES(24,9.29138989999955811072e-02,1.69875878578109812738e+09,'node',6,'R','');
INSERT INTO "history" VALUES(25,9.29138989999955811072e-02,1.69875878578109812738e+09,'node',1,'R','');
INSERT INTO "history" VALUES(26,9.29138989999955811072e-02,1.69875878578109812738e+09,'node',0,'R','');
INSERT INTO "history" VALUES(27,9.29672090010171814355e-02,1.6987587857811512947e+09,'state','mission','running','');
CREATE TABLE nodes (
        node INTEGER PRIMARY KEY, state TEXT NOT NULL, outcome TEXT NOT NULL, mark TEXT NOT NULL,
        reason TEXT NOT NULL, cause INTEGER, timers TEXT NOT NULL, time REAL NOT NULL
    );
INSERT INTO "nodes" VALUES(0,'RUNNING','RUNNING','CURRENT','""',NULL,'{}',9.30165030008538451511e-02);
INSERT INTO "nodes" VALUES(1,'RUNNING','RUNNING','CURRENT','""',NULL,'{}',9.30165030008538451511e-02);
INSERT INTO "nodes" VALUES(2,'SUCCESS','SUCCESS','CURRENT','""',NULL,'{}',9.28206800003863463643e-02);
INSERT INTO "nodes" VALUES(3,'SUCCESS','SUCCESS','CURRENT','""',NULL,'{}',9.28206800003863463643e-02);
INSERT INTO "nodes" VALUES(4,'SUCCESS','SUCCESS','CURRENT','""',NULL,'{}',9.28206800003863463643e-02);
INSERT INTO "nodes" VALUES(5,'SUCCESS','SUCCESS','CURRENT','""',NULL,'{}',9.28206800003863463643e-02);
INSERT INTO "nodes" VALUES(6,'RUNNING','RUNNING','CURRENT','""',NULL,'{}',9.30165030008538451511e-02);
CREATE TABLE progress (
        node INTEGER, field TEXT, value TEXT, lost TEXT NOT NULL, PRIMARY KEY (node, field)
    ) WITHOUT ROWID;
INSERT INTO "progress" VALUES(0,'body_result','""','');
INSERT INTO "progress" VALUES(0,'transferred','false','');
INSERT INTO "progress" VALUES(0,'used','false','');
INSERT INTO "progress" VALUES(0,'waiting','{"tuple":[]}','');
INSERT INTO "progress" VALUES(1,'position','4','');
INSERT INTO "progress" VALUES(1,'skipped','0','');
INSERT INTO "progress" VALUES(2,'grasp','null','');
INSERT INTO "progress" VALUES(3,'goals_from_tf','{"tuple":[]}','');
INSERT INTO "progress" VALUES(4,'grasp','null','');
INSERT INTO "progress" VALUES(5,'goals_from_tf','{"tuple":[]}','');
INSERT INTO "progress" VALUES(6,'chosen','""','');
INSERT INTO "progress" VALUES(6,'offered','{"tuple":["yes","no"]}','');
INSERT INTO "progress" VALUES(6,'text','"Taken?"','');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('answered_by','""');
INSERT INTO "run" VALUES('chance','[6347548664993643556, 0]');
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('failed_cleanups','[]');
INSERT INTO "run" VALUES('failure','null');
INSERT INTO "run" VALUES('fingerprint','"e7b44482b7eb5b927618b0777c8daa899313cad8849478c56ef7f3bf48ba2769"');
INSERT INTO "run" VALUES('heard','[]');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"ca5c8ac9df0b479c99032ac60c792e87"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('paused','null');
INSERT INTO "run" VALUES('robot','[["ward", 5, [2.0, 0.0, 0.0, "map"], ""], null, [["gripper", ["shelf", 3, [1.0, 0.0, 0.0, "map"], ""], 4, true, false, "", null, false]], 5, null, [[0, "begun", null, ["ward", 5, [2.0, 0.0, 0.0, "map"], ""]], [1, "begun", null, ["ward", 5, [2.0, 0.0, 0.0, "map"], ""]]], []]');
INSERT INTO "run" VALUES('started','1698748561.943978');
INSERT INTO "run" VALUES('state','"running"');
INSERT INTO "run" VALUES('time','0.09301650300085385');
INSERT INTO "run" VALUES('verdict','null');
INSERT INTO "run" VALUES('written','1698758785.781381');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"nodes": [{"type": "OnEvent", "name": "OnEvent", "kind": "Control", "parent": null, "file": "missions/library.xml", "line": 2, "attributes": {"event": "call"}}, {"type": "Sequence", "name": "Sequence", "kind": "Control", "parent": 0, "file": "missions/library.xml", "line": 2, "attributes": {}}, {"type": "OpenGripper", "name": "OpenGripper", "kind": "Action", "parent": 1, "file": "missions/library.xml", "line": 2, "attributes": {}}, {"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": 1, "file": "missions/library.xml", "line": 2, "attributes": {"target": "{from}"}}, {"type": "CloseGripper", "name": "CloseGripper", "kind": "Action", "parent": 1, "file": "missions/library.xml", "line": 2, "attributes": {}}, {"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": 1, "file": "missions/library.xml", "line": 2, "attributes": {"target": "{to}"}}, {"type": "Ask", "name": "Ask", "kind": "Action", "parent": 1, "file": "missions/library.xml", "line": 2, "attributes": {"question": "Taken?"}}, {"type": "OpenGripper", "name": "OpenGripper", "kind": "Action", "parent": 1, "file": "missions/library.xml", "line": 2, "attributes": {}}, {"type": "ApproachObject", "name": "ApproachObject", "kind": "Action", "parent": 0, "file": "missions/library.xml", "line": 2, "attributes": {"target": "9;0"}}], "name": "Hand"}');
COMMIT;
