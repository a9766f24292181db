import { post } from "./api";
import { byId, messageOf } from "./dom";
import type { Entry } from "./model";

const field = (name: string): HTMLInputElement => byId(`create-${name}`);

/** Asks for a new terminal and creates it. An error leaves the dialog open with what was typed. */
export function askToCreate(directory: string, created: (id: string) => void): void {
  const dialog = byId<HTMLDialogElement>("create-dialog");
  const form = byId<HTMLFormElement>("create-form");
  const submit = byId<HTMLButtonElement>("create-submit");
  const error = byId("create-error");
  form.reset();
  field("directory").value = directory;
  error.textContent = "";
  byId("create-cancel").onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      const [name, cwd, shell] = ["name", "directory", "shell"].map((name) => field(name).value.trim());
      const { id } = await post<{ id: string }>("api/page/terminals", { name, cwd, shell });
      dialog.close();
      created(id);
    } catch (failure) {
      error.textContent = messageOf(failure);
    } finally {
      submit.disabled = false;
    }
  };
  dialog.showModal();
}

export function confirmKill(entry: Entry): Promise<boolean> {
  const dialog = byId<HTMLDialogElement>("kill-dialog");
  const running = entry.state === "running";
  const verb = running ? "Kill" : "Remove";
  byId("kill-title").textContent = `${verb} “${entry.name}”?`;
  byId("kill-text").textContent = running
    ? `This ends its shell and everything started in it${entry.command ? `, including “${entry.command}”` : ""}.`
    : "It has ended already. This takes it off the list.";
  byId("kill-confirm").textContent = `${verb} terminal`;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      // The event comes late, so while the dialog is open it belongs to the time before.
      if (!dialog.open) resolve(dialog.returnValue === "kill");
    };
  });
}

const screenReaderKey = "porthole-screen-reader";

export function wantsScreenReader(): boolean {
  return localStorage.getItem(screenReaderKey) === "true";
}

export function showHelp(screenReaderChanged: (on: boolean) => void): void {
  const box = byId<HTMLInputElement>("screen-reader");
  box.checked = wantsScreenReader();
  box.onchange = () => {
    localStorage.setItem(screenReaderKey, String(box.checked));
    screenReaderChanged(box.checked);
  };
  byId<HTMLDialogElement>("help-dialog").showModal();
}
