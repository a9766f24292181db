import { Refusal, request, terminalPath } from "./api";
import { byId, make, reporting } from "./dom";
import type { Entry } from "./model";
import type { Screen } from "./screen";

/** Keys that a phone's keyboard lacks. */
const keys: { label: string; name: string; bytes: (screen: Screen) => string }[] = [
  { label: "Ctrl-C", name: "Send Ctrl-C", bytes: () => "\x03" },
  { label: "Esc", name: "Send Escape", bytes: () => "\x1b" },
  { label: "Tab", name: "Send Tab", bytes: () => "\t" },
  { label: "←", name: "Send Left", bytes: (screen) => screen.arrow("D") },
  { label: "↓", name: "Send Down", bytes: (screen) => screen.arrow("B") },
  { label: "↑", name: "Send Up", bytes: (screen) => screen.arrow("A") },
  { label: "→", name: "Send Right", bytes: (screen) => screen.arrow("C") },
];

/** The line below the terminal. It keeps no history, since a password may pass through it. */
export class Sender {
  private readonly form = byId("sender");
  private readonly input = byId<HTMLInputElement>("line");
  private screen?: Screen;
  private entry?: Entry;
  /** The command whose question the text answers. It stays with the text when the question goes. */
  private asker?: number;
  /** Lines go one after another, in the order in which they were submitted. */
  private sending = Promise.resolve();

  constructor() {
    this.form.onsubmit = (event) => {
      event.preventDefault();
      if (this.input.value) reporting(() => this.submit())();
      else this.screen?.send("\r");
    };
    this.input.oninput = () => {
      if (!this.input.value && this.entry) this.show(this.entry);
    };
    byId("keys").append(
      ...keys.map(({ label, name, bytes }) =>
        make("button", { type: "button", ariaLabel: name, onclick: () => this.screen?.send(bytes(this.screen)) }, label),
      ),
    );
  }

  attach(screen: Screen): void {
    this.screen = screen;
    this.input.value = "";
  }

  show(entry: Entry): void {
    const secret = entry.waiting === "secret";
    // A half-typed password stays hidden even if its prompt goes away.
    if (secret || !this.input.value) this.input.type = secret ? "password" : "text";
    if (!this.input.value || !this.asker) this.asker = entry.asker;
    this.entry = entry;
    this.input.placeholder = secret ? "Type the password" : entry.waiting ? "Type an answer" : "Type a command";
    this.form.hidden = entry.state !== "running";
  }

  focus(): void {
    this.input.focus();
  }

  private async submit(): Promise<void> {
    const { entry, screen, asker } = this;
    if (!entry || !screen) return;
    const line = { text: this.input.value, asker, secret: this.input.type === "password" };
    this.input.value = "";
    this.show(entry);
    screen.followOutput();
    const sent = this.sending.then(() => request("POST", `${terminalPath(entry.id)}/line`, line));
    this.sending = sent.then(
      () => undefined,
      () => undefined,
    );
    try {
      await sent;
    } catch (error) {
      const questionGone = error instanceof Refusal && error.status === 410;
      if (questionGone && line.secret) throw new Error("The terminal no longer asks for a password, so it was not sent.", { cause: error });
      if (this.screen === screen && !this.input.value) this.restore(line.text, line.secret, questionGone ? undefined : asker);
      throw questionGone ? new Error("The question has gone, so your answer was not sent. Sent again, it goes to what is there now.") : error;
    }
  }

  private restore(text: string, secret: boolean, asker: number | undefined): void {
    this.input.type = secret ? "password" : "text";
    this.input.value = text;
    this.asker = asker;
  }
}
