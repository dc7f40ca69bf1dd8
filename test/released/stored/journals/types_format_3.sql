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
INSERT INTO "entries" VALUES(0,'"collections"','[{"queue":[[1],5]},{"OrderedDict":[["a",1]]},{"Counter":[["a",2]]},{"array":["h",[1,2]]}]','','',1,1,6.30849625142872333545e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"doors"','{"enum":["bt_mission_plugin_76e16f4e629e:plugin.py:Doors",3]}','','',1,1,6.30849625142965316762e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"framed"','{"message":["geometry_msgs/msg/Point",[["x",2.0],["y",0.0],["z",0.0],["^header",{"message":["std_msgs/msg/Header",[["stamp",{"message":["builtin_interfaces/msg/Time",[["sec",0],["nanosec",0]]]}],["frame_id","camera"]]]}]]]}','','',1,1,63084962.5143013,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"given"','{"tuple":[{"record":["Pose2D",[["x",1.0],["y",2.0],["yaw",0.5],["frame","map"]]]},{"record":["bt_mission_plugin_76e16f4e629e:plugin.py:Parcel",[["shelf",{"record":["bt_mission_plugin_76e16f4e629e:plugin.py:Shelf",[["row",3],["colour",{"enum":["bt_mission_plugin_76e16f4e629e:plugin.py:Colour","RED"]}]]]}],["notes",[{"record":["bt_mission_plugin_76e16f4e629e:plugin.py:Parcel.Label",[["text","fragile"]]]},{"record":["Pose2D",[["x",1.0],["y",2.0],["yaw",0.5],["frame","map"]]]}]]]]},{"message":["geometry_msgs/msg/PoseStamped",[["header",{"message":["std_msgs/msg/Header",[["stamp",{"message":["builtin_interfaces/msg/Time",[["sec",0],["nanosec",0]]]}],["frame_id","map"]]]}],["pose",{"message":["geometry_msgs/msg/Pose",[["position",{"message":["geometry_msgs/msg/Point",[["x",1.5],["y",0.0],["z",0.0]]]}],["orientation",{"message":["geometry_msgs/msg/Quaternion",[["x",0.0],["y",0.0],["z",0.0],["w",1.0]]]}]]]}]]]}]}','','',1,1,6.30849625143053531657e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"goal"','{"message":["nav2_msgs/action/Spin_Goal",[["target_yaw",0.5],["time_allowance",{"message":["builtin_interfaces/msg/Duration",[["sec",0],["nanosec",0]]]}],["disable_collision_checks",false]]]}','','',1,1,6.30849625143089294413e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"heard"','"first"','','',1,1,6.30849625127272605916e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"job"','{"record":["Job",[["id","a"],["mission","Go"],["state","running"],["priority",0],["inputs",{"dict":[["to","lab"]]}],["outputs",{"dict":[]}],["reason",""],["preempt",false],["at",null],["every",null],["submitted",null],["started",null],["ended",null],["questions",{"tuple":[{"record":["OpenQuestion",[["node",2],["question","Taken?"],["choices",{"tuple":["yes","no"]}],["deadline",null]]]}]}],["journal",""],["until",null],["on",{"tuple":[]}],["schedule",""]]]}','','',1,1,6.30849625143184661877e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"job_state"','{"enum":["JobState","QUEUED"]}','','',1,1,6.30849625143229961405e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"kept"','null','','',1,1,63084962.514328,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"literal"','{"literal":"{a}"}','','',1,1,6.30849625143332481394e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"mark"','{"enum":["Mark","SUSPENDED"]}','','',1,1,6.30849625143368244149e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"matrix"','{"numpy":["<i2",[2,2],"AQACAAMABAA="]}','','',1,1,6.30849625143401622788e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"mission"','{"record":["MissionInfo",[["name","Go"],["inputs",{"tuple":[{"record":["MissionInput",[["name","to"],["type","string"],["required",true],["default",null],["description","Where"],["choices",{"tuple":[]}],["min",null],["max",null],["places",{"tuple":[]}]]]}]}],["outputs",{"tuple":["taken"]}]]]}','','',1,1,6.30849625143456459045e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"mission_state"','{"enum":["MissionState","PAUSED"]}','','',1,1,6.30849625143487453479e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"parcel"','{"record":["bt_mission_plugin_76e16f4e629e:plugin.py:Parcel",[["shelf",{"record":["bt_mission_plugin_76e16f4e629e:plugin.py:Shelf",[["row",3],["colour",{"enum":["bt_mission_plugin_76e16f4e629e:plugin.py:Colour","RED"]}]]]}],["notes",[{"record":["bt_mission_plugin_76e16f4e629e:plugin.py:Parcel.Label",[["text","fragile"]]]},{"record":["Pose2D",[["x",1.0],["y",2.0],["yaw",0.5],["frame","map"]]]}]]]]}','','',1,1,6.30849625143530368803e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"plain"','[null,true,1,2.5,"a {\"record\":[\"bt_mission.engine.errors:errors.py:Source\"",{"bytes":"AA=="},{"bytearray":"YQ=="},{"tuple":[1]},{"set":[2]},{"frozenset":[3]},{"dict":[[{"tuple":[1,2]},{"record":["Pose2D",[["x",1.0],["y",2.0],["yaw",0.5],["frame","map"]]]}]]}]','','',1,1,6.30849625143563747398e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"pose"','{"record":["Pose2D",[["x",1.0],["y",2.0],["yaw",0.5],["frame","map"]]]}','','',1,1,6.30849625143594741833e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"pose3d"','{"record":["Pose3D",[["position",{"tuple":[1.0,2.0,3.0]}],["orientation",{"tuple":[0.0,0.0,0.0,1.0]}],["frame","map"],["stamp",7]]]}','','',1,1,6.30849625143625736224e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"question"','{"record":["Question",[["node",2],["question","Taken?"],["choices",{"tuple":["yes"]}],["seconds_left",1.5]]]}','','',1,1,6.30849625143659114819e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"request"','{"message":["std_srvs/srv/SetBool_Request",[["data",true]]]}','','',1,1,6.30849625143692493457e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"scan"','{"message":["sensor_msgs/msg/LaserScan",[["header",{"message":["std_msgs/msg/Header",[["stamp",{"message":["builtin_interfaces/msg/Time",[["sec",0],["nanosec",0]]]}],["frame_id",""]]]}],["angle_min",0.0],["angle_max",0.0],["angle_increment",0.0],["time_increment",0.0],["scan_time",0.0],["range_min",0.0],["range_max",0.0],["ranges",{"array":["f",[1.0,2.5]]}],["intensities",{"array":["f",[]]}]]]}','','',1,1,6.30849625143730640417e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"source"','{"record":["Source",[["file","a.xml"],["line",3]]]}','','',1,1,6.30849625143761634808e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"spelt"','{"spelt":"1.50"}','','',1,1,6.30849625143792629242e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"stamped"','{"message":["geometry_msgs/msg/PoseStamped",[["header",{"message":["std_msgs/msg/Header",[["stamp",{"message":["builtin_interfaces/msg/Time",[["sec",0],["nanosec",0]]]}],["frame_id","map"]]]}],["pose",{"message":["geometry_msgs/msg/Pose",[["position",{"message":["geometry_msgs/msg/Point",[["x",1.5],["y",0.0],["z",0.0]]]}],["orientation",{"message":["geometry_msgs/msg/Quaternion",[["x",0.0],["y",0.0],["z",0.0],["w",1.0]]]}]]]}]]]}','','',1,1,6.30849625143828392041e+07,NULL,NULL,1.69875878111614918714e+09);
INSERT INTO "entries" VALUES(0,'"status"','{"status":"SKIPPED"}','','',1,1,6.30849625143871307365e+07,NULL,NULL,1.69875878111614918714e+09);
CREATE TABLE files (content TEXT NOT NULL);
INSERT INTO "files" VALUES('{"format": 1, "path": "/opt/bt_mission/test/released/stored/trees/types.xml", "tree": "Types", "own": {"texts": {"/opt/bt_mission/test/released/stored/trees/types.xml": "<root BTCPP_format=\"4\">\n  <BehaviorTree ID=\"Types\">\n    <OnEvent event=\"call\" payload=\"{heard}\" backlog=\"2\">\n      <Remember><Sleep msec=\"2000\"/></Remember>\n      <Sleep msec=\"2000\"/>\n    </OnEvent>\n  </BehaviorTree>\n</root>\n"}, "identities": {"/opt/bt_mission/test/released/stored/trees/types.xml": "/opt/bt_mission/test/released/stored/trees/types.xml"}, "includes": {}}, "called": null}');
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,0.0,1.7356738185504953861e+09,'node',2,'R','');
INSERT INTO "history" VALUES(2,0.0,1.7356738185504953861e+09,'node',1,'R','');
INSERT INTO "history" VALUES(3,0.0,1.7356738185504953861e+09,'node',0,'R','');
INSERT INTO "history" VALUES(4,0.0,1.73567381855056571959e+09,'value','pose','[1, 2, 0.5, ''map'']','');
INSERT INTO "history" VALUES(5,0.0,1.73567381855060982702e+09,'value','pose3d','[[1, 2, 3], [0, 0, 0, 1], ''map'', 7]','');
INSERT INTO "history" VALUES(6,0.0,1.73567381855062794686e+09,'value','job','<Job>','');
INSERT INTO "history" VALUES(7,0.0,1.73567381855063176151e+09,'value','job_state','QUEUED','');
INSERT INTO "history" VALUES(8,0.0,1.73567381855063509943e+09,'value','mission_state','PAUSED','');
INSERT INTO "history" VALUES(9,0.0,1.73567381855064630513e+09,'value','mission','<MissionInfo>','');
INSERT INTO "history" VALUES(10,0.0,1.73567381855066156385e+09,'value','source','[''a.xml'', 3]','');
INSERT INTO "history" VALUES(11,0.0,1.73567381855068874358e+09,'value','question','[2, ''Taken?'', [''yes''], 1.5]','');
INSERT INTO "history" VALUES(12,0.0,1.73567381855069208145e+09,'value','mark','SUSPENDED','');
INSERT INTO "history" VALUES(13,0.0,1.73567381855069422717e+09,'value','status','SKIPPED','');
INSERT INTO "history" VALUES(14,0.0,1.73567381855069661142e+09,'value','spelt','1.5','');
INSERT INTO "history" VALUES(15,0.0,1.73567381855070018768e+09,'value','literal','''{a}''','');
INSERT INTO "history" VALUES(16,0.0,1.7356738185507316589e+09,'value','stamped','PoseStamped(pose=(position=(x=1.5, y=0, z=0), orientation=(x=0, y=0, z=0, w=1)))','');
INSERT INTO "history" VALUES(17,0.0,1.73567381855073928835e+09,'value','framed','Point(x=2, y=0, z=0)','');
INSERT INTO "history" VALUES(18,0.0,1.73567381855076193807e+09,'value','scan','LaserScan(angle_min=0, angle_max=0, angle_increment=0, time_increment=0, scan_time=0, range_min=0, range_max=0, ranges=<array of 2>, … 1 more)','');
INSERT INTO "history" VALUES(19,0.0,1.73567381855076813702e+09,'value','request','SetBool_Request(data=True)','');
INSERT INTO "history" VALUES(20,0.0,1.73567381855078101161e+09,'value','goal','Spin_Goal(target_yaw=0.5, time_allowance=(sec=0, nanosec=0), disable_collision_checks=False)','');
INSERT INTO "history" VALUES(21,0.0,1.73567381855079388617e+09,'value','parcel','<Parcel>','');
INSERT INTO "history" VALUES(22,0.0,1.73567381855079603189e+09,'value','doors','FRONT|BACK','');
INSERT INTO "history" VALUES(23,0.0,1.73567381855088591572e+09,'value','plain','[None, True, 1, 2.5, ''a {"record":["bt_mission.engine.errors:errors.py:Source"'', <bytes of 1>, <bytearray of 1>, [1], … 3 more]','');
INSERT INTO "history" VALUES(24,0.0,1.73567381855091190344e+09,'value','collections','[<deque of 1>, {''a'': 1}, {''a'': 2}, <array of 2>]','');
INSERT INTO "history" VALUES(25,0.0,1.73567381855092716215e+09,'value','matrix','<ndarray of 2>','');
INSERT INTO "history" VALUES(26,0.0,1.73567381855094814298e+09,'value','given','[[1, 2, 0.5, ''map''], <Parcel>, (pose=(position=(… 3 more), orientation=(… 4 more)))]','');
INSERT INTO "history" VALUES(27,0.0,1.73567381855094957348e+09,'value','kept','None','');
INSERT INTO "history" VALUES(28,0.0,1.73567381855095148081e+09,'state','mission','running','');
INSERT INTO "history" VALUES(29,1.0,1.73567381855309176442e+09,'node',1,'r','');
INSERT INTO "history" VALUES(30,1.0,1.73567381855309176442e+09,'node',2,'r','');
INSERT INTO "history" VALUES(31,1.0,1.73567381855309176442e+09,'node',3,'R','');
INSERT INTO "history" VALUES(32,1.0,1.73567381855312418935e+09,'value','heard','''first''','');
INSERT INTO "history" VALUES(33,1.0,1.69875878110337090488e+09,'node',0,'r','');
INSERT INTO "history" VALUES(34,1.0,1.69875878110337090488e+09,'node',3,'r','');
INSERT INTO "history" VALUES(35,1.0,1.69875878110347986221e+09,'value','collections','[<deque of 1>, {''a'': 1}, {''a'': 2}, <array of 2>]','');
INSERT INTO "history" VALUES(36,1.0,1.69875878110348892211e+09,'value','doors','FRONT|BACK','');
INSERT INTO "history" VALUES(37,1.0,1.69875878110351252554e+09,'value','framed','Point(x=2, y=0, z=0)','');
INSERT INTO "history" VALUES(38,1.0,1.69875878110358285904e+09,'value','given','[[1, 2, 0.5, ''map''], <Parcel>, (pose=(position=(… 3 more), orientation=(… 4 more)))]','');
INSERT INTO "history" VALUES(39,1.0,1.6987587811036043167e+09,'value','goal','Spin_Goal(target_yaw=0.5, time_allowance=(sec=0, nanosec=0), disable_collision_checks=False)','');
INSERT INTO "history" VALUES(40,1.0,1.69875878110360693925e+09,'value','heard','''first''','');
INSERT INTO "history" VALUES(41,1.0,1.69875878110362100604e+09,'value','job','<Job>','');
INSERT INTO "history" VALUES(42,1.0,1.69875878110363054277e+09,'value','job_state','QUEUED','');
INSERT INTO "history" VALUES(43,1.0,1.69875878110363435742e+09,'value','kept','None','');
INSERT INTO "history" VALUES(44,1.0,1.69875878110363936418e+09,'value','literal','''{a}''','');
INSERT INTO "history" VALUES(45,1.0,1.69875878110364270214e+09,'value','mark','SUSPENDED','');
INSERT INTO "history" VALUES(46,1.0,1.6987587811036703587e+09,'value','matrix','<ndarray of 2>','');
INSERT INTO "history" VALUES(47,1.0,1.69875878110368561746e+09,'value','mission','<MissionInfo>','');
INSERT INTO "history" VALUES(48,1.0,1.69875878110368871685e+09,'value','mission_state','PAUSED','');
INSERT INTO "history" VALUES(49,1.0,1.69875878110369133953e+09,'value','parcel','<Parcel>','');
INSERT INTO "history" VALUES(50,1.0,1.69875878110372781752e+09,'value','plain','[None, True, 1, 2.5, ''a {"record":["bt_mission.engine.errors:errors.py:Source"'', <bytes of 1>, <bytearray of 1>, [1], … 3 more]','');
INSERT INTO "history" VALUES(51,1.0,1.69875878110373353963e+09,'value','pose','[1, 2, 0.5, ''map'']','');
INSERT INTO "history" VALUES(52,1.0,1.69875878110376930234e+09,'value','pose3d','[[1, 2, 3], [0, 0, 0, 1], ''map'', 7]','');
INSERT INTO "history" VALUES(53,1.0,1.69875878110378456119e+09,'value','question','[2, ''Taken?'', [''yes''], 1.5]','');
INSERT INTO "history" VALUES(54,1.0,1.69875878110379338269e+09,'value','request','SetBool_Request(data=True)','');
INSERT INTO "history" VALUES(55,1.0,1.69875878110380816457e+09,'value','scan','LaserScan(angle_min=0, angle_max=0, angle_increment=0, time_increment=0, scan_time=0, range_min=0, range_max=0, ranges=<array of 2>, … 1 more)','');
INSERT INTO "history" VALUES(56,1.0,1.69875878110382533079e+09,'value','source','[''a.xml'', 3]','');
INSERT INTO "history" VALUES(57,1.0,1.69875878110382795335e+09,'value','spelt','1.5','');
INSERT INTO "history" VALUES(58,1.0,1.69875878110384631158e+09,'value','stamped','PoseStamped(pose=(position=(x=1.5, y=0, z=0), orientation=(x=0, y=0, z=0, w=1)))','');
INSERT INTO "history" VALUES(59,1.0,1.69875878110384964944e+09,'value','status','SKIPPED','');
INSERT INTO "history" VALUES(60,1.0,1.69875878110385155677e+09,'state','mission','running','');
CREATE TABLE nodes (
        node INTEGER PRIMARY KEY, state TEXT NOT NULL, outcome TEXT NOT NULL, mark TEXT NOT NULL,
        reason TEXT NOT NULL, cause INTEGER, timers TEXT NOT NULL, time REAL NOT NULL
    );
INSERT INTO "nodes" VALUES(0,'RUNNING','RUNNING','SUSPENDED','""',NULL,'{"since": 0.0}',1.0);
INSERT INTO "nodes" VALUES(1,'RUNNING','RUNNING','SUSPENDED','""',NULL,'{}',1.0);
INSERT INTO "nodes" VALUES(2,'RUNNING','RUNNING','SUSPENDED','""',NULL,'{"deadline": 1.0}',1.0);
INSERT INTO "nodes" VALUES(3,'RUNNING','RUNNING','SUSPENDED','""',NULL,'{"deadline": 2.0}',1.0);
CREATE TABLE progress (
        node INTEGER, field TEXT, value TEXT, lost TEXT NOT NULL, PRIMARY KEY (node, field)
    ) WITHOUT ROWID;
INSERT INTO "progress" VALUES(0,'body_result','""','');
INSERT INTO "progress" VALUES(0,'transferred','false','');
INSERT INTO "progress" VALUES(0,'used','true','');
INSERT INTO "progress" VALUES(0,'waiting','{"tuple":[{"tuple":[{"record":["Pose2D",[["x",1.0],["y",2.0],["yaw",0.5],["frame","map"]]]},{"record":["bt_mission_plugin_76e16f4e629e:plugin.py:Parcel",[["shelf",{"record":["bt_mission_plugin_76e16f4e629e:plugin.py:Shelf",[["row",3],["colour",{"enum":["bt_mission_plugin_76e16f4e629e:plugin.py:Colour","RED"]}]]]}],["notes",[{"record":["bt_mission_plugin_76e16f4e629e:plugin.py:Parcel.Label",[["text","fragile"]]]},{"record":["Pose2D",[["x",1.0],["y",2.0],["yaw",0.5],["frame","map"]]]}]]]]},{"message":["geometry_msgs/msg/PoseStamped",[["header",{"message":["std_msgs/msg/Header",[["stamp",{"message":["builtin_interfaces/msg/Time",[["sec",0],["nanosec",0]]]}],["frame_id","map"]]]}],["pose",{"message":["geometry_msgs/msg/Pose",[["position",{"message":["geometry_msgs/msg/Point",[["x",1.5],["y",0.0],["z",0.0]]]}],["orientation",{"message":["geometry_msgs/msg/Quaternion",[["x",0.0],["y",0.0],["z",0.0],["w",1.0]]]}]]]}]]]}]}]}','');
INSERT INTO "progress" VALUES(1,'value','{"tuple":[{"record":["Pose2D",[["x",1.0],["y",2.0],["yaw",0.5],["frame","map"]]]},{"record":["bt_mission_plugin_76e16f4e629e:plugin.py:Parcel",[["shelf",{"record":["bt_mission_plugin_76e16f4e629e:plugin.py:Shelf",[["row",3],["colour",{"enum":["bt_mission_plugin_76e16f4e629e:plugin.py:Colour","RED"]}]]]}],["notes",[{"record":["bt_mission_plugin_76e16f4e629e:plugin.py:Parcel.Label",[["text","fragile"]]]},{"record":["Pose2D",[["x",1.0],["y",2.0],["yaw",0.5],["frame","map"]]]}]]]]},{"message":["geometry_msgs/msg/PoseStamped",[["header",{"message":["std_msgs/msg/Header",[["stamp",{"message":["builtin_interfaces/msg/Time",[["sec",0],["nanosec",0]]]}],["frame_id","map"]]]}],["pose",{"message":["geometry_msgs/msg/Pose",[["position",{"message":["geometry_msgs/msg/Point",[["x",1.5],["y",0.0],["z",0.0]]]}],["orientation",{"message":["geometry_msgs/msg/Quaternion",[["x",0.0],["y",0.0],["z",0.0],["w",1.0]]]}]]]}]]]}]}','');
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "run" VALUES('chance','[5, 0]');
INSERT INTO "run" VALUES('cleanups','[]');
INSERT INTO "run" VALUES('fingerprint','"7f0073e84e14ea3781fb2b7e1915eaf6787af57863ca7cc793f0c0c3bc4d1a2a"');
INSERT INTO "run" VALUES('held_result','null');
INSERT INTO "run" VALUES('id','"a2298e5d7bd04600a78e11ac96bdddc7"');
INSERT INTO "run" VALUES('message','""');
INSERT INTO "run" VALUES('robot','[null, null, [], null, null, [], []]');
INSERT INTO "run" VALUES('started','1735673818.5483909');
INSERT INTO "run" VALUES('state','"running"');
INSERT INTO "run" VALUES('time','1.0');
INSERT INTO "run" VALUES('written','1698758781.1163278');
CREATE TABLE tree (outline TEXT NOT NULL);
INSERT INTO "tree" VALUES('{"nodes": [{"type": "OnEvent", "name": "OnEvent", "kind": "Control", "parent": null, "file": "trees/types.xml", "line": 3, "attributes": {"event": "call", "payload": "{heard}", "backlog": "2"}}, {"type": "Remember", "name": "Remember", "kind": "Decorator", "parent": 0, "file": "trees/types.xml", "line": 4, "attributes": {}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 1, "file": "trees/types.xml", "line": 4, "attributes": {"msec": "2000"}}, {"type": "Sleep", "name": "Sleep", "kind": "Action", "parent": 0, "file": "trees/types.xml", "line": 5, "attributes": {"msec": "2000"}}], "name": "Types"}');
COMMIT;
