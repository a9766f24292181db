import { copyText, downloadLog, kill, openWindow } from "./actions";
import { confirmKill, wantsScreenReader } from "./dialogs";
import { byId, make, refresh, reporting } from "./dom";
import type { Entry } from "./model";
import { badge, portLinks } from "./parts";
import { Screen } from "./screen";
import { SearchBar } from "./search";
import { Sender } from "./sender";

const resizeSettleMs = 100;
const typingPauseMs = 10_000;

export interface PaneListener {
  killed(id: string): void;
  /** The person has begun to type in a terminal, or has stopped. */
  typing(id: string | undefined): void;
}

/** The chosen terminal with its facts and actions. */
export class Pane {
  readonly search = new SearchBar();
  readonly sender = new Sender();
  private readonly element = byId("pane");
  private shown?: { entry: Entry; screen: Screen };
  private resizeTimer: number | undefined;
  private typingTimer: number | undefined;

  constructor(private readonly listener: PaneListener) {
    this.onClick("download", downloadLog);
    this.onClick("window", openWindow);
    this.onClick("kill", async (entry) => {
      if (!(await confirmKill(entry))) return;
      await kill(entry);
      listener.killed(entry.id);
    });
    byId("copy").onclick = () => this.copy();
    byId("find").onclick = () => this.search.open();
    byId("clear").onclick = () => this.screen?.clear();
    byId("fit").onclick = () => {
      this.screen?.fit();
      if (matchMedia("(pointer: fine)").matches) this.screen?.focus();
    };
    // The window's event and no observer: a notice that takes room from the terminal is not the person resizing it.
    addEventListener("resize", () => {
      const { screen } = this;
      clearTimeout(this.resizeTimer);
      if (!document.hidden) this.resizeTimer = setTimeout(() => screen?.fit(), resizeSettleMs);
    });
  }

  get screen(): Screen | undefined {
    return this.shown?.screen;
  }

  get entry(): Entry | undefined {
    return this.shown?.entry;
  }

  show(entry: Entry | undefined): void {
    if (this.screen?.id !== entry?.id) {
      this.screen?.dispose();
      this.shown = undefined;
    }
    this.element.hidden = !entry;
    if (!entry) return;
    describe(entry);
    this.sender.show(entry);
    this.shown = { entry, screen: this.screen ?? this.open(entry.id) };
  }

  copy(): void {
    const { screen } = this;
    if (screen) reporting(() => copyText(screen.text()))();
  }

  private open(id: string): Screen {
    const screen = new Screen(id, () => this.noteTyping(id));
    screen.screenReader = wantsScreenReader();
    this.search.attach(screen);
    this.sender.attach(screen);
    return screen;
  }

  private noteTyping(id: string): void {
    clearTimeout(this.typingTimer);
    this.typingTimer = setTimeout(() => this.listener.typing(undefined), typingPauseMs);
    this.listener.typing(id);
  }

  private onClick(id: string, action: (entry: Entry) => Promise<void>): void {
    byId(id).onclick = reporting(async () => {
      if (this.entry) await action(this.entry);
    });
  }
}

function describe(entry: Entry): void {
  const running = entry.state === "running";
  byId("name").textContent = byId("name").title = entry.name;
  refresh(byId("state"), [badge(entry)]);
  refresh(byId("facts"), facts(entry));
  byId<HTMLButtonElement>("window").disabled = !running;
  byId("kill").ariaLabel = byId("kill").title = running ? "Kill" : "Remove";
  const notice = byId("notice");
  notice.textContent = noticeText(entry);
  notice.hidden = !notice.textContent;
  notice.className = running ? "attention" : "";
}

function facts(entry: Entry): HTMLElement[] {
  const fact = (label: string, ...value: (Node | string)[]): HTMLElement =>
    make("div", {}, make("dt", {}, label), make("dd", { title: typeof value[0] === "string" ? value[0] : "" }, ...value));
  return [
    fact("Directory", entry.cwd),
    fact("Shell", entry.shell),
    fact("PID", String(entry.pid)),
    ...(entry.ports ? [fact("Ports", ...portLinks(entry))] : []),
    ...(entry.command ? [fact("Running", entry.command)] : []),
  ];
}

function noticeText(entry: Entry): string {
  if (entry.state === "lost") return "This terminal was lost: its process was killed or the machine restarted. Above is what it had printed.";
  if (entry.state !== "running") return `This terminal has exited${entry.exitCode === undefined ? "" : ` with code ${entry.exitCode}`}.`;
  return entry.ask ? `Your agent asks: ${entry.ask}` : (entry.warning ?? "");
}
