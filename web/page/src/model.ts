import { root } from "./api";

/** One terminal, as web/entry.go sends it. */
export interface Entry {
  id: string;
  name: string;
  project: string;
  state: "running" | "exited" | "lost";
  pid: number;
  shell: string;
  cwd: string;
  command?: string;
  lastExitCode?: number;
  exitCode?: number;
  ports?: number[];
  waiting?: "answer" | "secret" | "program";
  /** The number of the command that waits. */
  asker?: number;
  ask?: string;
  warning?: string;
}

export interface Standing {
  tone: "attention" | "busy" | "idle" | "failed" | "ended";
  label: string;
}

export function needsPerson(entry: Entry): boolean {
  return standing(entry).tone === "attention";
}

export function standing(entry: Entry): Standing {
  if (entry.state === "lost") return { tone: "failed", label: "Lost" };
  if (entry.state !== "running") {
    return entry.exitCode ? { tone: "failed", label: `Exited ${entry.exitCode}` } : { tone: "ended", label: "Exited" };
  }
  if (entry.ask) return { tone: "attention", label: "Needs you" };
  if (entry.waiting === "secret") return { tone: "attention", label: "Needs a password" };
  if (entry.waiting === "answer") return { tone: "attention", label: "Needs input" };
  if (entry.waiting === "program") return { tone: "attention", label: "Waiting" };
  return entry.command ? { tone: "busy", label: "Running" } : { tone: "idle", label: "Idle" };
}

export function baseName(path: string): string {
  return path.split(/[\\/]/).filter(Boolean).at(-1) ?? path;
}

export function addressOf(id: string): string {
  return new URL(`terminal/${encodeURIComponent(id)}`, root).href;
}

/** Returns the id or name in the address, or "". */
export function addressed(): string {
  const reference = /^terminal\/([^/]+)$/.exec(location.pathname.slice(root.pathname.length))?.[1] ?? "";
  try {
    return decodeURIComponent(reference);
  } catch {
    return reference;
  }
}

/** A name means a running terminal if there is one, else the last that had it. */
export function lookUp(entries: Entry[], reference: string): Entry | undefined {
  const named = entries.filter((entry) => entry.name === reference);
  return entries.find((entry) => entry.id === reference) ?? named.find((entry) => entry.state === "running") ?? named.at(-1);
}
