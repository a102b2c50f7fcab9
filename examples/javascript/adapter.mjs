// An adapter in JavaScript. Run: fitlaws check "cmd:node examples/javascript/adapter.mjs"
import { createInterface } from "node:readline";

// These two stand in for the system's own code.
function covers(have, want) {
  if (Array.isArray(want)) return want.every((id) => Array.isArray(have) && have.includes(id));
  return want <= (typeof have === "number" ? have : 0);
}

function victims(capacity, tasks) {
  const left = new Map(Object.entries(capacity));
  return tasks.filter((task) => {
    if (task.state !== "running") return false;
    const held = Object.entries(task.assignment);
    if (!held.every(([kind, amount]) => covers(left.get(kind), amount))) return true;
    for (const [kind, amount] of held) {
      if (typeof amount === "number" && amount > 0) left.set(kind, left.get(kind) - amount);
    }
    return false;
  });
}

const operations = {
  hello: () => ({
    name: "javascript-example",
    operations: ["has_resource", "enforce"],
    dialect: {
      max_amount: Number.MAX_SAFE_INTEGER,
      sources: { max_amount: "ECMAScript numbers are doubles" },
    },
  }),
  has_resource: ({ want, available }) =>
    Object.entries(want).every(([kind, amount]) => covers(available[kind], amount)),
  enforce: ({ node, tasks }) => victims(node.resources, tasks).map((task) => task.id),
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  try {
    console.log(JSON.stringify({ id: request.id, result: operations[request.op](request) }));
  } catch (error) {
    console.log(JSON.stringify({ id: request.id, error: { type: "crash", message: String(error) } }));
  }
}
