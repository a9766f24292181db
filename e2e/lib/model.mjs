// A scripted model on loopback, and what it takes to point the real Codex, Claude Code and Gemini CLI at it.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { root } from "./mcp.mjs";

export const modules = join(root, "e2e/node_modules");

/** @typedef {{text: string} | {name: string, namespace?: string, args: object} | {code: string}} Move */

/** @type {(move: Move, id: number) => object[]} */
function openAIEvents(move, id) {
  const call_id = `call_${id}`;
  let item = { type: "message", role: "assistant", id: `msg_${id}`, content: [{ type: "output_text", text: move.text }] };
  if (move.name) item = { type: "function_call", call_id, name: move.name, namespace: move.namespace, arguments: JSON.stringify(move.args) };
  if (move.code) item = { type: "custom_tool_call", call_id, name: "exec", input: move.code };
  const response = { id: `resp_${id}` };
  return [{ type: "response.created", response }, { type: "response.output_item.done", item }, { type: "response.completed", response }];
}

/** @type {(move: Move, id: number) => object[]} */
function anthropicEvents(move, id) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [content_block, delta] = move.name
    ? [{ type: "tool_use", id: `toolu_${id}`, name: move.name, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(move.args) }]
    : [{ type: "text", text: "" }, { type: "text_delta", text: move.text }];
  return [
    { type: "message_start", message: { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage } },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: move.name ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

/** @type {(move: Move) => object[]} */
function googleEvents(move) {
  const part = move.name ? { functionCall: { name: move.name, args: move.args } } : { text: move.text };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
}

const apis = { "/v1/responses": openAIEvents, "/v1/messages": anthropicEvents, ":streamGenerateContent": googleEvents };

/**
 * Serves OpenAI's, Anthropic's and Google's streaming APIs from a script. `env` is a whole environment for a
 * client: it has no credentials, and its proxy is this server, which lets nothing through.
 * @param {import("node:test").TestContext} t
 * @param {string} home
 * @param {(request: any, turn: number) => Move | Promise<Move>} script
 */
export async function scriptedModel(t, home, script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const events = Object.entries(apis).find(([path]) => request.url.split("?")[0].endsWith(path))?.[1];
    if (!events || request.method !== "POST") return response.writeHead(404).end();
    const body = await json(request);
    const hasTools = body.tools?.length || body.input?.some(({ type }) => type === "additional_tools");
    const turn = hasTools ? requests.push(body) - 1 : -1; // clients also ask for titles and the like
    const move = turn < 0 ? { text: "ok" } : await script(body, turn);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events(move, turn).map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const codexHome = join(home, ".codex");
  mkdirSync(codexHome, { recursive: true });
  const env = {
    HOME: home,
    PATH: [join(modules, ".bin"), dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
    HTTPS_PROXY: url,
    HTTP_PROXY: url,
    NO_PROXY: "127.0.0.1",
    CODEX_HOME: codexHome,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "scripted",
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: "scripted",
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
  return {
    env,
    requests,
    /** Without this, Codex has its own provider and no login. */
    configureCodex(more = "", model = "scripted") {
      const provider = `[model_providers.scripted]\nname = "scripted"\nbase_url = "${url}/v1"\nwire_api = "responses"\n`;
      writeFileSync(join(codexHome, "config.toml"), `model = "${model}"\nmodel_provider = "scripted"\n${provider}${more}`);
    },
  };
}
