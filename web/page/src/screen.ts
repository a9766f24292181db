import { FitAddon } from "@xterm/addon-fit";
import { SearchAddon } from "@xterm/addon-search";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { Terminal } from "@xterm/xterm";
import { byId, toast } from "./dom";
import { isShortcut } from "./shortcuts";
import { type Size, Stream } from "./stream";
import { terminalLook } from "./theme";
import { scrollByTouch } from "./touch";

const scrollbackLines = 10_000;
const largest: Size = { cols: 1000, rows: 500 };
const encoder = new TextEncoder();

/** One terminal on show. It has the terminal's size, and imposes the tab's only when the person types or resizes. */
export class Screen {
  readonly search = new SearchAddon();
  private readonly host = byId("screen");
  private readonly fitButton = byId("fit");
  private readonly fitter = new FitAddon();
  private readonly xterm = new Terminal({ ...terminalLook, scrollback: scrollbackLines, allowProposedApi: true });
  private readonly observer = new ResizeObserver(() => this.layOut());
  private readonly stream: Stream;
  private live = true;
  /** The size that the server has for this tab, and gives the terminal at each key. */
  private offered?: Size;

  constructor(
    readonly id: string,
    private readonly typed: () => void,
  ) {
    const { xterm } = this;
    for (const addon of [this.fitter, this.search, new Unicode11Addon(), new WebLinksAddon()]) xterm.loadAddon(addon);
    xterm.unicode.activeVersion = "11";
    xterm.open(this.host);
    xterm.textarea?.setAttribute("aria-label", "Terminal. Press Control Shift L to leave it.");
    xterm.attachCustomKeyEventHandler((event) => !isShortcut(event));
    xterm.onData((data) => this.type(data, encoder.encode(data)));
    xterm.onBinary((data) => this.type(data, Uint8Array.from(data, (character) => character.charCodeAt(0))));
    xterm.onCursorMove(() => this.revealCursor());
    this.observer.observe(this.host);
    this.host.onclick = ({ target }) => {
      if (target === this.host) xterm.focus();
    };
    scrollByTouch(xterm);
    this.stream = new Stream(id, {
      start: (live) => this.inOrder(() => this.restart(live)),
      size: (size) => this.inOrder(() => this.takeSize(size)),
      display: (bytes, drawn) => xterm.write(bytes, drawn),
      problem: (message) => toast(message, "error"),
    });
  }

  set screenReader(on: boolean) {
    this.xterm.options.screenReaderMode = on;
  }

  /** Gives the terminal this tab's size. */
  fit(): void {
    this.stream.resize((this.offered = this.room()));
  }

  /** Presses a key from outside the terminal's own area. Returns whether it went. */
  send(text: string): boolean {
    this.followOutput();
    this.offered = undefined;
    return warnUnless(this.stream.send(text));
  }

  followOutput(): void {
    this.xterm.scrollToBottom();
  }

  arrow(letter: string): string {
    return (this.xterm.modes.applicationCursorKeysMode ? "\x1bO" : "\x1b[") + letter;
  }

  /** The selection, or else all the text, with wrapped rows joined. */
  text(): string {
    if (this.xterm.hasSelection()) return this.xterm.getSelection();
    this.xterm.selectAll();
    const all = this.xterm.getSelection();
    this.xterm.clearSelection();
    return all.trimEnd();
  }

  clear(): void {
    if (this.xterm.buffer.active.type === "normal") this.xterm.clear();
    else toast("A full-screen program is using the terminal.");
  }

  endSearch(): void {
    this.search.clearDecorations();
    this.xterm.clearSelection();
  }

  focus(): void {
    this.xterm.focus();
  }

  dispose(): void {
    this.stream.close();
    this.observer.disconnect();
    this.xterm.dispose();
    this.fitButton.hidden = true;
  }

  /** xterm.js queues what is written; this runs the action at its place in that queue. */
  private inOrder(action: () => void): void {
    this.xterm.write("", action);
  }

  private restart(live: boolean): void {
    this.live = live;
    this.offered = undefined;
    this.xterm.reset();
    this.xterm.options.disableStdin = !live;
    this.layOut();
  }

  private takeSize({ cols, rows }: Size): void {
    this.xterm.resize(cols, rows);
    this.layOut();
  }

  private room(): Size {
    const { cols, rows } = this.fitter.proposeDimensions() ?? this.xterm;
    return { cols: Math.min(cols || this.xterm.cols, largest.cols), rows: Math.min(rows || this.xterm.rows, largest.rows) };
  }

  private layOut(): void {
    if (!this.live) this.fitter.fit();
    const { cols, rows } = this.xterm;
    const room = this.room();
    this.host.classList.toggle("wide", cols > room.cols);
    this.host.classList.toggle("tall", rows > room.rows);
    this.fitButton.hidden = same(this.xterm, room);
    this.fitButton.textContent = `${cols}×${rows} · Fit to this tab`;
    this.revealCursor();
  }

  /** Scrolls a terminal that is taller than the tab, so that its cursor's row shows. */
  private revealCursor(): void {
    if (!this.host.classList.contains("tall")) return;
    const rowHeight = this.host.scrollHeight / this.xterm.rows;
    this.host.scrollTop = (this.xterm.buffer.active.cursorY + 2) * rowHeight - this.host.clientHeight;
  }

  private type(data: string, bytes: Uint8Array<ArrayBuffer>): void {
    if (isFocusReport(data)) return;
    const room = this.room();
    if (isHoverReport(data) && !same(this.xterm, room)) return;
    if (!this.offered || !same(this.offered, room)) this.fit();
    if (warnUnless(this.stream.type(bytes))) this.typed();
  }
}

function same(a: Size, b: Size): boolean {
  return a.cols === b.cols && a.rows === b.rows;
}

// Programs can ask for these two reports. They come from looking, so they must not count as typing.
function isFocusReport(data: string): boolean {
  return data === "\x1b[I" || data === "\x1b[O";
}

function isHoverReport(data: string): boolean {
  return data.startsWith("\x1b[<35;") || data.startsWith("\x1b[MC");
}

function warnUnless(sent: boolean): boolean {
  if (!sent) toast("Not connected to the terminal: nothing was sent.", "error");
  return sent;
}
