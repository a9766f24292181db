// Serves a dist folder on loopback, both as a release's downloads and as an npm registry.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

/**
 * @param {import("node:test").TestContext} t
 * @param {string} folder
 * @returns {Promise<string>} the server's URL
 */
export async function serveRelease(t, folder) {
  const bodies = new Map();
  const server = createServer((request, response) => {
    const body = bodies.get(request.url);
    response.writeHead(body ? 200 : 404).end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;

  for (const name of readdirSync(folder)) {
    const content = readFileSync(join(folder, name));
    bodies.set(`/${name}`, content);
    if (!name.endsWith(".tgz")) continue;
    const manifest = JSON.parse(execFileSync("tar", ["-xzOf", join(folder, name), "package/package.json"]));
    const dist = { tarball: `${url}/${name}`, integrity: `sha512-${createHash("sha512").update(content).digest("base64")}` };
    const versions = { [manifest.version]: { ...manifest, dist } };
    bodies.set(`/${manifest.name}`, JSON.stringify({ name: manifest.name, "dist-tags": { latest: manifest.version }, versions }));
  }
  return url;
}
