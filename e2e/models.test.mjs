// What a model is really shown of Porthole by Claude Code and by Codex. The model is a script.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { binary, run, sandbox } from "./lib/mcp.mjs";
import { modules, scriptedModel } from "./lib/model.mjs";

const clients = {
  "Claude Code": {
    move: (name, args) => ({ name: `mcp__porthole__${name}`, args }),
    start(box, model) {
      const config = JSON.stringify({ mcpServers: { porthole: { command: binary, env: box.env } } });
      const args = ["-p", "go", "--mcp-config", config, "--strict-mcp-config", "--allowedTools", "mcp__porthole"];
      // With tool search, a model sees only the tools' names until it asks for more.
      const env = { ...model.env, ENABLE_TOOL_SEARCH: "false" };
      return run(process.execPath, [join(modules, "@anthropic-ai/claude-code/cli-wrapper.cjs"), ...args], { cwd: box.dir, env });
    },
    tools: (request) =>
      request.tools
        .filter(({ name }) => name.startsWith("mcp__porthole__"))
        .map((tool) => ({ ...tool, name: tool.name.replace("mcp__porthole__", ""), parameters: tool.input_schema })),
    results: (request) =>
      request.messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_result").map(({ content }) => content),
  },
  Codex: {
    move: (name, args) => ({ namespace: "mcp__porthole", name, args }),
    start(box, model) {
      const env = Object.entries(box.env).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);
      const server = [`command = ${JSON.stringify(binary)}`, "required = true", 'default_tools_approval_mode = "approve"'];
      model.configureCodex(["[mcp_servers.porthole]", ...server, "[mcp_servers.porthole.env]", ...env].join("\n"));
      return run(join(modules, ".bin/codex"), ["exec", "--skip-git-repo-check", "go"], { cwd: box.dir, env: model.env });
    },
    tools: (request) => request.tools.find(({ name }) => name === "mcp__porthole").tools,
    results: (request) => request.input.filter(({ type }) => type === "function_call_output").map(({ output }) => output),
  },
};

const [session_id, terminalId] = ["work", "work"];

// A call, and a check of its result as the model got it.
const steps = [
  ["terminal_create_or_get", { name: "work" }, (shown) => assert.equal(JSON.parse(shown).created, true)],
  [
    "terminal_run",
    { session_id, command: "printf '\\033[31mred\\033[0m <配置>\\n'; (exit 3)" },
    (shown) => {
      const { state, output, exit_code } = JSON.parse(shown);
      assert.deepEqual([state, output, exit_code], ["finished", "red <配置>", 3]);
    },
  ],
  [
    "terminal_run",
    { session_id, command: "seq -f 'line %06g of a log that is much too long for a model to read whole' 20000" },
    (shown) => {
      assert.ok(Buffer.byteLength(shown) < 10_000);
      assert.match(JSON.parse(shown).output, /^line 000001 [^]*\n\[\.\.\. \d+ lines left out .*terminal_get_output since=\d+[^]*\nline 020000 .*whole$/);
    },
  ],
  [
    "read_terminal",
    { terminalId, mode: "tail", tailLines: 2 },
    (shown) => {
      const { output, status, cursor } = JSON.parse(shown);
      assert.match(output, /line 020000/);
      assert.deepEqual([status.isRunning, status.lastCommand.exitCode, cursor > 20000], [false, 0, true]);
    },
  ],
  [
    "terminal_run",
    { session_id, command: "read -p 'Go? [y/N] ' answer" },
    (shown) => {
      const { state, output, detail } = JSON.parse(shown);
      assert.deepEqual([state, output], ["needs_input", "Go? [y/N]"]);
      assert.match(detail, /terminal_send_input/);
    },
  ],
  ["terminal_run", { session_id: "nope", command: "true" }, (shown) => assert.match(shown, /not found.*'work'/)],
  ["read_terminal", { terminalId, mode: "middle" }, (shown) => assert.match(shown, /mode must be one of full, head, tail, head-tail/)],
];

/** Takes off what a client puts around a result. */
function unwrap(result) {
  const text = typeof result === "string" ? result : result.map((block) => block.text).join("\n");
  return text.replace(/^Wall time: .*\nOutput:\n/, "").replace(/\s*<system-reminder>[^]*/, "");
}

for (const [name, client] of Object.entries(clients)) {
  test(name, async (t) => {
    const box = sandbox(t);
    const model = await scriptedModel(t, box.top, (_, turn) => (steps[turn] ? client.move(...steps[turn]) : { text: "All done" }));
    const { code, stdout, stderr } = await client.start(box, model);
    assert.deepEqual([code, stdout], [0, "All done\n"], stderr);

    await t.test("the model is shown the instructions and every tool, uncut", async () => {
      const direct = (await box.connect()).client;
      assert.ok(JSON.stringify(model.requests[0]).includes(JSON.stringify(direct.getInstructions()).slice(1, -1)));
      const outline = (tools) =>
        tools
          .map(({ name, description, inputSchema, parameters: { properties, required } = inputSchema }) => ({
            name,
            description,
            required: required ?? [],
            types: Object.fromEntries(Object.entries(properties).map(([key, { type }]) => [key, type])),
          }))
          .sort((a, b) => a.name.localeCompare(b.name));
      assert.deepEqual(outline(client.tools(model.requests[0])), outline((await direct.listTools()).tools));
    });
    const results = client.results(model.requests.at(-1));
    for (const [i, [tool, args, check]] of steps.entries()) {
      await t.test(`${tool} ${JSON.stringify(args)}`, () => check(unwrap(results[i])));
    }
  });
}
