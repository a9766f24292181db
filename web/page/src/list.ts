import { arrange, byId, make, refresh } from "./dom";
import { addressOf, baseName, type Entry, standing } from "./model";
import { badge, portLinks } from "./parts";

interface Row {
  item: HTMLLIElement;
  link: HTMLAnchorElement;
  ports: HTMLElement;
}

interface Group {
  section: HTMLElement;
  items: HTMLUListElement;
}

/** The terminals by project. Rows are updated in place, so that a change never takes the focus away. */
export class TerminalList {
  private readonly element = byId("list");
  private rows = new Map<string, Row>();
  private groups = new Map<string, Group>();

  constructor() {
    this.element.addEventListener("keydown", (event) => this.move(event));
  }

  show(entries: Entry[], selected?: string): void {
    this.rows = new Map(entries.map((entry) => [entry.id, this.rows.get(entry.id) ?? newRow(entry)]));
    this.groups = new Map(entries.map(({ project }) => [project, this.groups.get(project) ?? newGroup(project)]));
    for (const [project, group] of this.groups) {
      const members = entries.filter((entry) => entry.project === project);
      arrange(
        group.items,
        members.map((entry) => fill(this.rows.get(entry.id)!, entry, entry.id === selected)),
      );
    }
    arrange(
      this.element,
      [...this.groups.values()].map((group) => group.section),
    );
  }

  focus(): void {
    const links = this.links();
    (links.find((link) => link.hasAttribute("aria-current")) ?? links[0] ?? byId("new")).focus();
  }

  private links(): HTMLElement[] {
    return [...this.element.querySelectorAll<HTMLElement>("a.terminal")];
  }

  private move(event: KeyboardEvent): void {
    const links = this.links();
    const here = links.findIndex((link) => link.parentElement?.contains(document.activeElement));
    const to = { ArrowDown: here + 1, ArrowUp: here - 1, Home: 0, End: links.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    links[to]?.focus();
  }
}

function newGroup(project: string): Group {
  const items = make("ul", { ariaLabel: `Project ${baseName(project)}` });
  return { items, section: make("section", {}, make("h2", { title: project }, baseName(project)), items) };
}

function newRow(entry: Entry): Row {
  const link = make("a", { className: "terminal", href: addressOf(entry.id) });
  const ports = make("span", { className: "ports" });
  return { link, ports, item: make("li", {}, link, ports) };
}

function fill({ item, link, ports }: Row, entry: Entry, selected: boolean): HTMLElement {
  item.className = standing(entry).tone;
  link.ariaCurrent = selected ? "page" : null;
  refresh(link, [
    make("span", { className: "name", title: entry.name }, entry.name),
    badge(entry),
    ...activity(entry),
    make("span", { className: "where", title: entry.cwd }, make("bdi", {}, entry.cwd)),
    make("span", { className: "process" }, ...processFacts(entry)),
  ]);
  refresh(ports, portLinks(entry));
  return item;
}

function activity({ ask, command }: Entry): HTMLElement[] {
  if (ask) return [make("span", { className: "activity ask", title: ask }, ask)];
  return command ? [make("code", { className: "activity", title: command }, command)] : [];
}

function processFacts({ shell, pid, lastExitCode }: Entry): (Node | string)[] {
  const facts = `${baseName(shell)} · PID ${pid}`;
  if (lastExitCode === undefined) return [facts];
  return [`${facts} · `, make("span", { className: lastExitCode ? "error" : "" }, `last exit ${lastExitCode}`)];
}
