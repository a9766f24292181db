/** One terminal, as web/entry.go sends it. */
export interface Entry {
  id: string;
  name: string;
  project: string;
  state: "running" | "exited" | "closed" | "lost";
  pid: number;
  shell: string;
  /** Set inside ssh or a container; cwd is then a directory there. */
  host?: string;
  cwd: string;
  exitCode?: number;
  ports?: number[];
  paused?: boolean;
  ask?: string;
  warning?: string;

  command?: string;
  by?: string;
  waiting?: "answer" | "secret" | "program" | "keys";
  /** The number of the command that waits. */
  asker?: number;
  question?: string;

  lastNumber: number;
  lastExitCode?: number;
  lastFailed?: boolean;

  /** Why it needs the person. The page adds this; see calls.ts. */
  call?: Call;
}

export interface Call {
  kind: "ask" | "secret" | "answer" | "died";
  text: string;
  /** The same for as long as it is the same event, in every tab. */
  key: string;
}

export interface Standing {
  tone: "attention" | "paused" | "busy" | "idle" | "failed" | "ended";
  label: string;
}

const callLabels = { ask: "Needs you", secret: "Needs a password", answer: "Needs input", died: "Server died" };

export function standing(entry: Entry): Standing {
  if (entry.call) return { tone: "attention", label: callLabels[entry.call.kind] };
  if (entry.state === "lost") return { tone: "failed", label: "Lost" };
  if (entry.state === "closed") return { tone: "ended", label: "Closed" };
  if (entry.state === "exited") return { tone: entry.exitCode ? "failed" : "ended", label: `Exited ${entry.exitCode ?? ""}`.trim() };
  if (entry.paused) return { tone: "paused", label: "Paused" };
  if (entry.waiting === "program") return { tone: "idle", label: "At a prompt" };
  return entry.command ? { tone: "busy", label: "Running" } : { tone: "idle", label: "Idle" };
}

export function isRunning(entry: Entry): boolean {
  return entry.state === "running";
}

export function authorName(by: string): string {
  return by === "person" ? "you" : by;
}

/** Returns the last so many parts of a path. */
export function tail(path: string, parts = 1): string {
  return path.split(/[\\/]/).filter(Boolean).slice(-parts).join("/") || path;
}

/** Names each project by as much of its path as tells it from the others. */
export function projectNames(entries: Entry[]): Map<string, string> {
  const projects = [...new Set(entries.map((entry) => entry.project))];
  return new Map(projects.map((project) => [project, projectName(project, projects)]));
}

function projectName(project: string, projects: string[]): string {
  for (let parts = 1; parts < project.split(/[\\/]/).length; parts++) {
    const name = tail(project, parts);
    if (!projects.some((other) => other !== project && tail(other, parts) === name)) return name;
  }
  return project || "No project";
}
