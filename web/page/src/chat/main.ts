// The MCP App: the page's terminal, inside a client's chat.
import "../base.css";
import "./chat.css";
import { App } from "@modelcontextprotocol/ext-apps";
import { byId, messageOf } from "../dom";
import { Screen } from "../screen";
import { type Grant, ToolLink } from "./link";

const app = new App({ name: "Porthole", version: "1" });
let screen: Screen | undefined;

function status(text: string): void {
  byId("status").textContent = text;
}

function show(grant: Grant): void {
  byId("name").textContent = grant.name;
  byId("request").textContent = grant.message;
  screen?.dispose();
  screen = new Screen({ host: byId("screen"), fitButton: byId("fit"), connect: (listener) => new ToolLink(app, grant, listener, status) });
}

byId("fit").onclick = () => screen?.fit();
app.addEventListener("toolresult", ({ _meta, content }) => {
  const grant = _meta?.["porthole/view"] as Grant | undefined;
  if (grant) show(grant);
  else status(content.find((block) => block.type === "text")?.text ?? "There is no terminal to show.");
});
app.addEventListener("toolcancelled", () => status("The call was cancelled."));
app.onteardown = () => {
  screen?.dispose();
  return {};
};
app.connect().catch((error: unknown) => status(messageOf(error)));
