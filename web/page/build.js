// Bundles the page and the MCP App, which the Go packages web and tools/mcpserver embed.
import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";

const options = {
  outdir: "public/assets",
  bundle: true,
  minify: true,
  metafile: true,
  format: "esm",
  target: ["chrome111", "firefox115", "safari16.4"],
  logLevel: "warning",
};
const page = await build({ ...options, entryPoints: { app: "src/main.ts" } });

// The app is one file, since its frame may load nothing.
const chat = await build({ ...options, entryPoints: { bundle: "src/chat/main.ts" }, write: false });
const bundled = (_, name) => chat.outputFiles.find(({ path }) => basename(path) === name).text;
writeFileSync("../../tools/mcpserver/app/terminal.html", readFileSync("src/chat/index.html", "utf8").replace(/\/\* (bundle\.\w+) \*\//g, bundled));

const inputs = [page, chat].flatMap(({ metafile }) => Object.values(metafile.outputs)).flatMap(({ inputs }) => Object.entries(inputs));
const packageOf = ([path, { bytesInOutput }]) => (bytesInOutput && /(?<=^node_modules\/)(?:@[^/]+\/)?[^/]+/.exec(path)) || [];
const licences = [...new Set(inputs.flatMap(packageOf))].sort().map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`);
writeFileSync("public/assets/licenses.txt", licences.join("\n\n"));
