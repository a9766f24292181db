// What the tests of the installer and of the release files share.
import assert from "node:assert/strict";
import { until } from "./mcp.mjs";

/**
 * Returns a finished program's output, after checking that it succeeded.
 * @param {ReturnType<typeof import("./mcp.mjs").run>} running
 * @returns {Promise<string>}
 */
export async function succeeds(running) {
  const { code, stdout, stderr } = await running;
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}

/**
 * Does Porthole's main job: types a command into a named terminal and reads what it printed.
 * @param {Awaited<ReturnType<typeof import("./mcp.mjs").connect>>} agent
 * @param {{name?: string, text?: string, expected?: RegExp}} [job]
 * @returns {Promise<string>} the terminal's id
 */
export async function runsACommand(agent, { name = "main", text = "echo got-$((6 * 7))", expected = /got-42/ } = {}) {
  const { session_id } = await agent.call("terminal_create_or_get", { name });
  await agent.call("terminal_send_input", { session_id, text });
  await until(`${expected} in the output`, async () => expected.test((await agent.call("terminal_get_output", { session_id })).output));
  return session_id;
}
