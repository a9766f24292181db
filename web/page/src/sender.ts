import { byId, make } from "./dom";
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

  constructor() {
    this.form.onsubmit = (event) => {
      event.preventDefault();
      if (this.screen?.send(`${this.input.value}\r`)) this.input.value = "";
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
    this.input.placeholder = secret ? "Type the password" : entry.waiting ? "Type an answer" : "Type a command";
    this.form.hidden = entry.state !== "running";
  }

  focus(): void {
    this.input.focus();
  }
}
