// vda-5050-lib's master control. It reads commands and writes events, as one JSON object a line.
const readline = require("node:readline");
const { MasterController, Topic } = require("vda-5050-lib");

const [brokerUrl, manufacturer, serialNumber] = process.argv.slice(2);
const robot = { manufacturer, serialNumber };
const vdaVersion = "2.0.0";

// The library would drop an invalid message unseen, and would refuse to send a bad order.
const master = new MasterController(
  {
    interfaceName: "uagv",
    vdaVersion,
    transport: { brokerUrl, reconnectPeriod: 200 },
    topicObjectValidation: { inbound: false, outbound: false },
  },
  {},
);

function tell(event, fields) {
  console.log(JSON.stringify({ event, ...fields }));
}

function receive(topic, message) {
  try {
    master.validateTopicObject(topic, message, vdaVersion);
  } catch (error) {
    tell("invalid", { topic, problem: error.message, message });
  }
  tell(topic, message);
}

function assign(order) {
  const { orderId, orderUpdateId } = order;
  return master.assignOrder(robot, order, {
    onNodeTraversed: (node) => tell("traversed", { orderId, nodeId: node.nodeId }),
    onActionStateChanged: (state, error) => tell("action", { ...state, error }),
    onOrderProcessed: (error, cancelled, active) =>
      tell("processed", { orderId, orderUpdateId, error, cancelled, active }),
  });
}

function initiate(action) {
  return master.initiateInstantActions(
    robot,
    { instantActions: [action] },
    {
      onActionStateChanged: (state, error) => tell("action", { ...state, error }),
      onActionError: (error) => tell("action", { actionId: action.actionId, error }),
    },
  );
}

// For what the controller would not send: a repeat, or an order that it cannot follow.
function publish(order) {
  return master.publish(Topic.Order, robot, order);
}

async function main() {
  await master.start();
  for (const topic of [Topic.State, Topic.Connection, Topic.Factsheet, Topic.Visualization]) {
    await master.subscribe(topic, robot, (message) => receive(topic, message));
  }
  tell("ready");
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const { command, message } = JSON.parse(line);
    await { assign, initiate, publish }[command](message);
  }
  await master.stop();
}

main();
