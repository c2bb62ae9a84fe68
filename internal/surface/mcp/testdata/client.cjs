// Drives `collab mcp` with the TypeScript SDK's client. Arguments: ana's clone, then ben's.
const assert = require("node:assert/strict");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

const patient = { timeout: 180_000 };

async function connect(dir) {
  const client = new Client({ name: "test", version: "0" });
  await client.connect(new StdioClientTransport({ command: "collab", args: ["mcp"], cwd: dir, env: process.env }), patient);
  client.use = async (name, args, options) => {
    const result = await client.callTool({ name, arguments: args }, undefined, { ...patient, ...options });
    assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
    assert.equal(Boolean(result.isError), "error" in result.structuredContent);
    return result.structuredContent;
  };
  client.refused = async (code, name, args) => {
    const { error } = await client.use(name, args);
    assert.equal(error?.code, code, `${name} ${JSON.stringify(args)}: ${JSON.stringify(error)}`);
    assert.ok(error.message && error.hint);
  };
  return client;
}

async function main() {
  const [ana, ben, lost] = await Promise.all([process.argv[2], process.argv[3], process.env.HOME].map(connect));

  const listing = await ana.listTools();
  assert.ok(JSON.stringify(listing).length < 14_000, `the listing has ${JSON.stringify(listing).length} bytes`);
  assert.deepEqual(listing.tools.filter((tool) => tool.annotations.readOnlyHint).map((tool) => tool.name), ["show", "status", "wait"]);

  await lost.refused("no_repository", "status");
  await ben.refused("not_joined", "claim", {});
  assert.equal((await ben.use("join", { as: "ben", role: "tester" })).agent, "ben");

  assert.equal((await ana.use("add_task", { title: "Login $(page)", after: [], body: "" })).id, "T1");
  assert.equal((await ana.use("claim", {})).task, "T1");
  await ben.refused("held", "claim", { id: "T1" });
  await ben.refused("nothing_ready", "claim", {});
  await ben.refused("not_found", "show", { id: "T9" });
  await ben.refused("invalid", "claim", { id: "T1", steal: true });
  await ben.refused("invalid", "land", { verify: "true" });
  await ben.refused("invalid", "finish", { action: "explode", id: "T1" });
  await ben.refused("invalid", "message", { to: "ana" });
  await ben.refused("invalid", "add_task", { title: 7 });
  assert.equal((await ben.use("show", { action: "tasks" })).tasks[0].title, "Login $(page)");

  assert.match(JSON.stringify(await ben.use("show", { id: 1 })), /Login/);
  assert.match((await ben.use("wait", { timeout: 2 })).error.hint, /"2s"/);
  assert.match((await ben.use("add_task", { title: "x", priority: "high" })).error.hint, /whole number/);

  // A cancelled wait ends, and leaves the next message for the next one.
  await ben.use("wait", { action: "sync" });
  const cancel = new AbortController();
  const cancelled = assert.rejects(ben.use("wait", { timeout: "15m" }, { signal: cancel.signal }));
  await ben.use("status");
  cancel.abort();
  await cancelled;
  await ben.ping();
  const { id } = await ana.use("message", { action: "ask", to: "ben", text: "Which port?" });
  assert.equal((await ben.use("wait", { timeout: "3m" })).items[0].id, id);
  await ben.refused("timeout", "wait", { timeout: "1ms" });

  assert.equal((await ben.use("message", { action: "note", id: "T1", text: "See `collab status`" })).holder, "ana");
  assert.equal((await ben.use("show", { id: "T1" })).notes[0].text, "See `collab status`");

  // Our own advice is spelled as tool calls, or left to the user.
  assert.match((await ben.use("show", { id: "T9" })).error.hint, /with show\(action="tasks"\)/);
  assert.match((await ben.use("claim", { id: "T1" })).error.hint, /message\(action="send", to="ana", text="can I take T1\?"\)/);
  assert.match((await ben.use("show", { action: "thread", id: "M99" })).error.hint, /`collab outbox` \(ask the user to run it\)/);
  assert.match((await ben.use("join", { role: "developer" })).brief.brief, /with claim\(\)/);

  assert.equal((await ana.use("flag", { task: "T1", decision: "Use Redis" })).id, "F1");
  await ben.refused("blocked", "flag", { action: "ack", ids: ["F1"] });
  assert.doesNotMatch((await ben.use("flag", { action: "ack", ids: ["F1"] })).error.hint, /flag\(/);
  assert.equal((await ben.use("override", { id: "F1", decision: "Use memory" })).previous, "Use Redis");
  assert.equal((await ben.use("show", { id: "T1" })).decisions[0].status, "override");
  await ana.refused("outdated", "finish", { id: "T1" });
  await ana.use("flag", { action: "ack", ids: ["F1"] });
  assert.equal((await ana.use("finish", { id: "T1" })).state, "done");

  await Promise.all([ana, ben, lost].map((client) => client.close()));
}

main().catch((failure) => {
  console.error(failure);
  process.exit(1);
});
