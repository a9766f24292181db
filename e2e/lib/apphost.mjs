// A host for MCP Apps, made of the MCP Apps project's AppBridge, as its reference host is. That host is not
// published as a package. The frame has no origin and no network, which is the least that a host may grant.
import { createRequire } from "node:module";
import { join } from "node:path";
import { root } from "./mcp.mjs";
import { otherSite, profile } from "./page.mjs";

export const hasApps = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };

const packages = join(root, "web/page");
const policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
const [script] = createRequire(join(packages, "package.json"))("esbuild").buildSync({
  stdin: { contents: 'export * from "@modelcontextprotocol/ext-apps/app-bridge"', resolveDir: packages },
  bundle: true,
  write: false,
  globalName: "apps",
}).outputFiles;

/** Runs in the browser. */
async function embed({ html, result }) {
  const frame = Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", style: "width: 760px; border: 0" });
  document.body.append(frame);
  const bridge = new apps.AppBridge(null, { name: "Test host", version: "1" }, { serverTools: {} });
  bridge.oncalltool = (call) => callTool(call);
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  bridge.oninitialized = () => bridge.sendToolResult(result);
  await bridge.connect(new apps.PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
}

/**
 * Calls terminal_show and puts its app in a page. The app's calls go through `chat.callTool`, which a test may replace.
 * @param {import("node:test").TestContext} t
 * @param {import("@modelcontextprotocol/sdk/client/index.js").Client} client
 * @param {object} args
 */
export async function showInChat(t, client, args) {
  const { tools } = await client.listTools();
  const { contents } = await client.readResource({ uri: tools.find(({ name }) => name === "terminal_show")._meta.ui.resourceUri });
  const html = contents[0].text.replace("<head>", `<head><meta http-equiv="Content-Security-Policy" content="${policy}">`);
  const result = await client.callTool({ name: "terminal_show", arguments: args });

  const { context, faults } = await profile(t);
  const page = await context.newPage();
  const chat = { page, app: page.frameLocator("iframe"), result, faults, callTool: (call) => client.callTool(call) };
  await page.exposeFunction("callTool", (call) => chat.callTool(call));
  await page.goto(`http://localhost:${(await otherSite(t)).port}/`);
  await page.addScriptTag({ content: script.text });
  await page.evaluate(embed, { html, result });
  return chat;
}
