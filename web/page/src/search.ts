import { byId } from "./dom";
import type { Screen } from "./screen";
import { matchLook } from "./theme";

export class SearchBar {
  private readonly form = byId("search");
  private readonly input = byId<HTMLInputElement>("search-text");
  private readonly count = byId("search-count");
  private screen?: Screen;

  constructor() {
    this.input.oninput = () => this.find("findPrevious", true);
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.find("findNext");
    };
    this.form.onkeydown = (event) => {
      if (event.key === "Escape") this.close();
      else if (event.key === "Enter" && event.shiftKey) this.find("findPrevious");
      else return;
      event.preventDefault();
    };
    byId("search-previous").onclick = () => this.find("findPrevious");
    byId("search-close").onclick = () => this.close();
  }

  attach(screen: Screen): void {
    this.screen = screen;
    this.form.hidden = true;
    screen.search.onDidChangeResults(({ resultIndex, resultCount }) => {
      if (resultCount === 0) this.count.textContent = "No results";
      else this.count.textContent = resultIndex < 0 ? `${resultCount}+` : `${resultIndex + 1} of ${resultCount}`;
    });
  }

  open(): void {
    this.form.hidden = false;
    this.input.focus();
    this.input.select();
    this.find("findPrevious", true);
  }

  private close(): void {
    this.form.hidden = true;
    this.screen?.endSearch();
    this.screen?.focus();
  }

  private find(direction: "findNext" | "findPrevious", incremental = false): void {
    this.screen?.search[direction](this.input.value, { incremental, decorations: matchLook });
    if (!this.input.value) this.count.textContent = "";
  }
}
