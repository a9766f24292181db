import "@xterm/xterm/css/xterm.css";
import "./base.css";
import "./list.css";
import "./pane.css";
import { root } from "./api";
import { callAttention } from "./attention";
import { askToCreate, showHelp } from "./dialogs";
import { byId, toast } from "./dom";
import { followTerminals } from "./feed";
import { TerminalList } from "./list";
import { addressed, addressOf, type Entry, lookUp, needsPerson } from "./model";
import { Pane } from "./pane";
import { takeTicket } from "./session";
import { onShortcuts } from "./shortcuts";

/** At this width the list and the terminal take turns. */
const narrow = matchMedia("(max-width: 720px)");
const list = new TerminalList();
const pane = new Pane({
  killed(id) {
    known = known?.filter((entry) => entry.id !== id);
    if (!pane.entry || pane.entry.id === id) go(root.href);
    list.focus();
  },
  typing(id) {
    if (id === typingIn) return;
    typingIn = id;
    render();
  },
});
let known: Entry[] | undefined;
let typingIn: string | undefined;
/** The terminal that takes the focus once it shows. Only the person's own choice does: never an agent's new terminal. */
let toFocus = addressed();

function render(): void {
  if (!known) return;
  // An editor waits for input between any two keys, which is no news to the person who types them.
  const entries = known.map((entry) => (entry.id === typingIn && entry.waiting !== "secret" ? { ...entry, waiting: undefined } : entry));
  const reference = addressed() || chooseForPerson(entries);
  const selected = lookUp(entries, reference);
  byId("app").classList.toggle("listing", !reference && entries.length > 0);
  list.show(entries, selected?.id);
  pane.show(selected);
  explainEmpty(selected, reference);
  callAttention(entries, selected);
  if (selected && toFocus === reference) {
    toFocus = "";
    if (!narrow.matches) pane.screen?.focus();
  }
}

/** With room for a terminal and none in the address, shows the one that matters most. */
function chooseForPerson(all: Entry[]): string {
  const choice = all.find(needsPerson) ?? all.filter((entry) => entry.state === "running").at(-1) ?? all.at(-1);
  if (!choice || narrow.matches) return "";
  history.replaceState(null, "", addressOf(choice.id));
  return choice.id;
}

function explainEmpty(selected: Entry | undefined, reference: string): void {
  byId("empty").hidden = selected !== undefined;
  byId("empty-back").hidden = !reference;
  byId("empty-title").textContent = reference ? "This terminal is gone" : "No terminals yet";
  byId("empty-text").textContent = reference
    ? "It was closed, or the address is wrong. Choose another from the list, or start a new one."
    : "When an agent opens a terminal, it shows up here at once. You can watch it and type in it.";
}

function go(address: string): void {
  if (address !== location.href) history.pushState(null, "", address);
  toFocus = addressed();
  render();
}

function followLink(event: MouseEvent): void {
  const link = (event.target as Element).closest<HTMLAnchorElement>("a.terminal, a.button");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.href);
}

function showConnection(state: "Live" | "Reconnecting…"): void {
  const connection = byId("connection");
  if (connection.textContent !== state) connection.textContent = state;
  connection.classList.toggle("live", state === "Live");
  byId("offline").hidden = state === "Live";
  byId("locked").hidden = true;
  byId("app").hidden = false;
}

byId("new").onclick = byId("empty-new").onclick = () => askToCreate(pane.entry?.cwd ?? "", (id) => go(addressOf(id)));
byId("help").onclick = () =>
  showHelp((on) => {
    if (pane.screen) pane.screen.screenReader = on;
  });
onShortcuts({
  L: () => {
    if (narrow.matches) go(root.href);
    list.focus();
  },
  S: () => pane.sender.focus(),
  F: () => pane.search.open(),
  C: () => pane.copy(),
});
addEventListener("click", followLink);
addEventListener("popstate", () => {
  takeTicket();
  render();
});
narrow.addEventListener("change", render);

takeTicket();
void followTerminals({
  list(latest, problem) {
    known = latest;
    showConnection("Live");
    render();
    if (problem) toast(problem, "error");
  },
  offline: () => showConnection("Reconnecting…"),
  locked(reason) {
    known = undefined;
    pane.show(undefined);
    document.title = "Porthole";
    byId("app").hidden = true;
    byId("locked").hidden = false;
    byId("locked-title").textContent = reason === "expired" ? "This link has expired" : "This page needs a link";
  },
});
