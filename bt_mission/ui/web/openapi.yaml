openapi: 3.0.3
info:
  title: bt_mission
  version: "1"
  description: >-
    Jobs for the robots on one ROS graph. Times are seconds since the epoch. Keys may be added to
    any response. The token is needed only if the server has one.
security: [{}, {token: []}]
paths:
  /api/jobs:
    post:
      summary: Submit a job
      description: The same id with the same request is the same job, so it is safe to repeat. An id that another robot has gets 409.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Submission"}}}
      responses:
        "201": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Error"}
    get:
      summary: List every unfinished job and the latest, or search all jobs, of one robot or of all
      description: Any of state, mission, since, limit and after makes it a search, which takes no latest.
      parameters:
        - {$ref: "#/components/parameters/robot"}
        - {name: latest, in: query, schema: {type: integer, minimum: 0, maximum: 10000, default: 1000}}
        - {name: state, in: query, description: "One state, or several with commas", schema: {type: string}}
        - {name: mission, in: query, schema: {type: string}}
        - {name: since, in: query, description: "Leaves out jobs that ended before this span, such as 8h", schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 200, default: 200}}
        - {name: after, in: query, description: The header Next-Page of the page before, schema: {type: string}}
      responses:
        "200":
          description: >-
            The jobs, robot by robot and oldest first. A search gives the unfinished first, and then
            those that ended last, whatever their robot.
          headers:
            Next-Page:
              description: If a search has more jobs, the after for its next page
              schema: {type: string}
            Missing-Robots:
              description: The robots of a fleet that gave no list, separated by commas
              schema: {type: string}
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Job"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/jobs/{id}:
    parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/robot"}]
    get:
      summary: Get a job
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Cancel a job
      description: A running job stays running until the robot has stopped and cleaned up. It is safe to repeat, since only an abort ends the clean-up.
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Error"}
  /api/jobs/{id}/answer:
    parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/robot"}]
    post:
      summary: Answer a job's question
      requestBody: {$ref: "#/components/requestBodies/Answer"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
  /api/jobs/{id}/why:
    parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/robot"}]
    get:
      summary: Explain a job from its journal
      responses:
        "200":
          description: What bt-mission why prints
          content:
            application/json:
              schema: {type: object, properties: {lines: {type: array, items: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/events:
    get:
      summary: Get the events that follow a cursor, of one robot or of all
      description: A webhook gets the same events, one in each POST.
      parameters:
        - {$ref: "#/components/parameters/robot"}
        - {name: after, in: query, description: The cursor of an earlier reply, schema: {type: string}}
      responses:
        "200":
          description: A page of each robot's events, oldest first. An empty one means no news.
          headers:
            Missing-Robots:
              description: The robots whose feeds could not be read, separated by commas
              schema: {type: string}
          content:
            application/json:
              schema:
                type: object
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/Event"}}
                  cursor: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/jobs/{id}/replay:
    parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/robot"}]
    get:
      summary: Get a job's tree and its changes, from its journal
      responses:
        "200":
          description: For the page's timeline. Its form may change.
          content: {application/json: {schema: {type: object}}}
        default: {$ref: "#/components/responses/Error"}
  /api/robots:
    delete:
      summary: Forget a silent robot, until it is heard again
      parameters: [{$ref: "#/components/parameters/robot"}]
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
    get:
      summary: List the robots
      responses:
        "200":
          description: Every robot that has served jobs, or been heard since the server started
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Robot"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/missions:
    parameters: [{$ref: "#/components/parameters/robot"}]
    get:
      summary: List what can be submitted, and the places
      responses:
        "200":
          description: The missions and the places
          content: {application/json: {schema: {$ref: "#/components/schemas/Library"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/map:
    parameters: [{$ref: "#/components/parameters/robot"}]
    get:
      summary: Get the cells of the robot's occupancy grid
      responses:
        "200":
          description: A byte for each cell, as in ROS. The pushed part "map" has the size and origin.
          headers: {Map-Id: {schema: {type: string}}}
          content: {application/octet-stream: {schema: {type: string, format: binary}}}
        default: {$ref: "#/components/responses/Error"}
  /api/answer:
    parameters: [{$ref: "#/components/parameters/robot"}]
    post:
      summary: Answer the question of whatever the robot runs, be it a job or not
      requestBody: {$ref: "#/components/requestBodies/Answer"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
  /api/pause:
    parameters: [{$ref: "#/components/parameters/robot"}]
    post:
      summary: Stop the robot, and hold its queue
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
  /api/resume:
    parameters: [{$ref: "#/components/parameters/robot"}]
    post:
      summary: Let the robot and its queue go on
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                hold: {type: string, description: "If given, a hold of another kind stays"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
  /api/abort:
    parameters: [{$ref: "#/components/parameters/robot"}]
    post:
      summary: End the running mission
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                id: {type: string, description: "If given, only this job or run is ended"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
  /api/step:
    parameters: [{$ref: "#/components/parameters/robot"}]
    post:
      summary: Let a paused mission go on until one action has ended
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
  /api/breakpoints:
    parameters: [{$ref: "#/components/parameters/robot"}]
    post:
      summary: Set or remove the breakpoint on a node of the present tree
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [run, node]
              properties:
                run: {type: string, description: The run whose tree is meant}
                node: {type: integer, description: Its position in document order}
                set: {type: boolean, default: true}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Remove all breakpoints
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
  /api/faults:
    parameters: [{$ref: "#/components/parameters/robot"}]
    get:
      summary: List the faults that a simulated robot can be given
      responses:
        "200":
          description: Each has a name, a description, and a JSON Schema for each of its parameters
          content: {application/json: {schema: {type: array, items: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Give a simulated robot a fault
      description: The fault's parameters are further keys of the body.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [kind]
              properties:
                kind: {type: string}
      responses:
        "200":
          description: What the simulator did
          content: {application/json: {schema: {type: object, properties: {message: {type: string}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/report:
    parameters: [{$ref: "#/components/parameters/robot"}, {$ref: "#/components/parameters/since"}]
    get:
      summary: Sum up failures and durations, of one robot or of all
      responses:
        "200":
          description: The figures of bt-mission report. "skipped" says what is not in them.
          content:
            application/json:
              schema:
                type: object
                properties:
                  missions: {type: array, items: {type: object}}
                  leaves: {type: array, items: {type: object}}
                  without_journal: {type: integer}
                  skipped: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /api/report.csv:
    parameters: [{$ref: "#/components/parameters/robot"}, {$ref: "#/components/parameters/since"}]
    get:
      summary: The report as a table
      responses:
        "200": {description: As from report --csv, content: {text/csv: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/updates:
    get:
      summary: Follow the robots over a WebSocket
      description: >-
        Each message is an object of robots, each with those of its parts that have changed. Reply
        to each, within 30 s, to get the next. With the reply {"watch": "/robot1"}, that robot's
        "queue" comes as well as every robot's "robot" and "pose". Other parts are the page's own.
        For the other robots, a change of "activity" or "battery" alone can take half a second, and
        so can a move in a fleet of more than eight.
      responses:
        "101": {description: The WebSocket}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    robot:
      name: robot
      in: query
      description: A namespace. It is needed only where several robots could be meant.
      schema: {type: string}
    since: {name: since, in: query, description: A span such as 8h or 7d, schema: {type: string}}
  requestBodies:
    Answer:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [choice]
            properties:
              choice: {type: string}
              node: {type: integer, description: Picks one of several open questions}
              id: {type: string, description: For /api/answer; the job or run that must be asking}
              robot: {type: string}
  responses:
    Job:
      description: The job, as it is on the robot's disk
      content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}
    Done:
      description: The robot has carried it out
      content: {application/json: {schema: {type: object}}}
    Error:
      description: >-
        400 malformed; 401 no token; 403 a foreign Origin or Host; 404 no such thing;
        409 another robot has the id; 408 and 413 a
        body that is too slow or too large; 422 the robot refused; 503 the robot is silent, or a
        limit is reached; 504 the robot did not answer, and may have carried the request out.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string}
              input: {type: string, description: "The mission's input that is wrong, if one is"}
  schemas:
    # server.py adds the keys and types of the first five, from the protocol's classes.
    Submission:
      required: [mission]
      additionalProperties: false
      properties:
        id: {pattern: "^[A-Za-z0-9][A-Za-z0-9_.:+=-]{0,99}$"}
        priority: {minimum: -1000000, maximum: 1000000, default: 0}
        at: {description: "Not before this time, such as 14:30 or +10m"}
        every: {description: "Repeats it after this span, such as 10m. Days keep the local time"}
        "on": {description: "Repeats it at the time of day `at` on these weekdays: a list, or mon,wed,fri"}
        until: {description: "It fails if it has not started by this time, such as 15:00 or +30m"}
        robot: {type: string}
    Job:
      properties:
        robot: {type: string}
        state: {enum: [queued, running, suspended, succeeded, failed, cancelled]}
        journal: {description: Its path on the robot}
        label: {type: string, description: "Its state for people, such as cancelling or paused"}
        note: {type: string, description: Its reason in plain words}
        at: {description: "When it is due; for a repeating job, its next run"}
        schedule: {description: "Its times for people, such as Daily at 7:30"}
    Question:
      properties:
        deadline: {description: By the mission's own clock}
    Mission: {description: What can be submitted}
    Event:
      properties:
        id: {description: "Unique. An event that comes again has the same id."}
        kind:
          description: >-
            job_ended, job_asks, job_unloadable, series_waits, queue_held, watchdog_stopped,
            robot_stuck, robot_silent, disk_failing or events_lost. Kinds may be added.
        robot: {type: string}
    Robot:
      type: object
      properties:
        name: {type: string}
        state: {type: string, description: "A mission's state, or starting, idle, silent or unknown"}
        activity: {type: string}
        doing: {type: string, description: Its activity in plain words}
        carries: {type: string, description: Its load in plain words}
        notices:
          type: array
          description: "What needs a person: each has a kind, title, advice, details and is_hold"
          items: {type: object}
        breakpoints: {type: array, items: {type: string}}
        simulated: {type: boolean}
        mission: {type: string}
        job: {type: string}
        run: {type: string, nullable: true}
        questions: {type: array, items: {$ref: "#/components/schemas/Question"}}
        alerts:
          type: array
          description: What is wrong now, the gravest first
          items: {type: object, properties: {kind: {type: string}, message: {type: string}}}
        serves: {type: boolean, description: Whether it takes jobs}
        held: {type: string, description: Why no job may start}
        hold_kind: {enum: ["", paused, watchdog, reboot, failures, clean-up, lost-changes, load]}
        situation: {type: string, description: "Where it is or is going, and what it holds, in words"}
        place: {type: string, description: Where its last motion ended. Empty while it moves}
        load: {type: string, description: What it carries. Empty for nothing}
        queued: {type: integer}
        battery:
          type: object
          nullable: true
          properties: {level: {type: number, description: From 0 to 1}, charging: {type: boolean}}
        pose:
          type: object
          nullable: true
          properties:
            at: {type: array, items: {type: number}, description: "x, y and yaw"}
            live: {type: boolean, description: False for where the robot was last seen}
            source: {type: string, enum: [tf, amcl_pose, odom]}
            exact: {type: boolean, description: Whether it is in the map's frame}
            map: {type: string, nullable: true}
    Library:
      type: object
      properties:
        missions: {type: array, items: {$ref: "#/components/schemas/Mission"}}
        places:
          type: array
          items:
            type: object
            properties:
              name: {type: string}
              at: {type: array, items: {}, nullable: true, description: "x, y, yaw and frame"}
