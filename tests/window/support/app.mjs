// The real window, driven as a person would: controls by their accessible names, results by visible text.

import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Desktop } from "./desktop.mjs";
import { binaries, Home, until } from "./home.mjs";

export { until };

const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

/** Opens the window on a fresh home, which `prepare` may fill first. Everything ends with the test. */
export async function launch(test, { env, prepare } = {}) {
  const app = new App(env);
  test.after(() => app.close());
  await prepare?.(app);
  await app.open();
  return app;
}

export class App extends Home {
  desktop = new Desktop();
  #session;

  async open() {
    const ui = process.env.CAPDECK_UI && { CAPDECK_UI: resolve(process.env.CAPDECK_UI) };
    await this.desktop.start({ ...this.env, ...ui });
    const options = {
      "webkitgtk:browserOptions": { binary: join(binaries, "capdeck-app"), args: [] },
      // The driver can miss the end of the first load and wait for ever. The window shows itself then.
      pageLoadStrategy: "none",
    };
    const { sessionId } = await this.desktop.webDriver("POST", "/session", {
      capabilities: { alwaysMatch: options },
    });
    this.#session = `/session/${sessionId}`;
    await until("the window", () => this.desktop.xdotool("search", "--onlyvisible", "--name", "^Capdeck$"));
    await this.find("Library");
  }

  async close() {
    await this.desktop.stop();
    await this.remove();
  }

  #send(path, body = {}) {
    return this.desktop.webDriver("POST", this.#session + path, body);
  }

  /** Runs a function in the page. */
  script(code, ...args) {
    return this.#send("/execute/sync", { script: `return (${code})(...arguments)`, args });
  }

  /** The visible text of everything that matches `selector`. */
  text(selector = "body") {
    return this.script(
      (all) => [...document.querySelectorAll(all)].map((node) => node.innerText).join("\n"),
      selector,
    );
  }

  /** The first line of text of everything that matches `selector`. */
  names(selector) {
    return this.script(
      (all) => [...document.querySelectorAll(all)].map((node) => node.innerText.trim().split("\n")[0]),
      selector,
    );
  }

  /** Waits for a string or a regular expression to show, and gives the text around it. */
  sees(expected, selector) {
    return until(`${expected} to show`, async () => {
      const text = await this.text(selector);
      if (!shows(text, expected)) throw new Error(`The window shows:\n${text}`);
      return text;
    });
  }

  seesNo(expected, selector) {
    return until(`${expected} to go`, async () => !shows(await this.text(selector), expected));
  }

  /** The control with this accessible name, or the list row that starts with it. */
  control(name) {
    return this.script(findControl, name);
  }

  find(name) {
    return until(`a control named ${name}`, () => this.control(name));
  }

  #act(name, action) {
    return until(`a usable control named ${name}`, async () => {
      const control = await this.control(name);
      if (!control) throw new Error(`The window shows:\n${await this.text()}`);
      await action(`/element/${control[ELEMENT]}`, control);
      return true;
    });
  }

  click(name) {
    return this.#act(name, async (path, control) => {
      if (!(await this.script(settle, control))) throw new Error("It is still moving.");
      await this.#send(`${path}/click`);
    });
  }

  /** Replaces what a field holds. */
  type(name, text) {
    return this.#act(name, async (path, control) => {
      await this.script((field) => (field.focus(), field.select()), control);
      await this.#send(`${path}/value`, { text: text.replaceAll("\n", keys.Enter) || keys.Backspace });
    });
  }

  /** Picks the option with this text in a drop-down. */
  choose(name, option) {
    return this.#act(name, async (_, control) => {
      const found = await this.script(
        (select, text) => [...select.options].find((each) => each.text === text),
        control,
        option,
      );
      await this.#send(`/element/${found[ELEMENT]}/click`);
    });
  }

  /** Presses keys together, such as `press("Control", "k")`. */
  press(...names) {
    const values = names.map((name) => keys[name] ?? name);
    const down = values.map((value) => ({ type: "keyDown", value }));
    const up = values.toReversed().map((value) => ({ type: "keyUp", value }));
    return this.#send("/actions", { actions: [{ type: "key", id: "keyboard", actions: [...down, ...up] }] });
  }

  /** A real drag and drop from another program. */
  drop(...paths) {
    return this.desktop.drag(paths, () => this.text(".drop-overlay"));
  }

  /** Answers the system's file chooser that has this title. */
  async browse(title, path) {
    const chooser = await until(title, () =>
      this.desktop.xdotool("search", "--onlyvisible", "--name", title),
    );
    // GTK accepts no typed folder while it shows recent files, so this goes home first.
    await this.desktop.xdotool("windowfocus", "--sync", chooser, "key", "alt+Home", "ctrl+l", "type", path);
    await until("the chooser to close", () =>
      this.desktop.xdotool("search", "--onlyvisible", "--name", title, "key", "--window", 0, "Return").then(
        () => false,
        () => true,
      ),
    );
  }

  async resize(width, height) {
    await this.desktop.xdotool("search", "--onlyvisible", "--name", "^Capdeck$", "windowsize", width, height);
    await until("the new size", () => this.script((wanted) => innerWidth === wanted, width));
  }

  async screenshot(file) {
    writeFileSync(file, await this.desktop.webDriver("GET", `${this.#session}/screenshot`), "base64");
  }
}

const keys = {
  Backspace: "\uE003",
  Tab: "\uE004",
  Enter: "\uE007",
  Shift: "\uE008",
  Control: "\uE009",
  Escape: "\uE00C",
  End: "\uE010",
  Home: "\uE011",
  ArrowUp: "\uE013",
  ArrowDown: "\uE015",
  Delete: "\uE017",
};

const shows = (text, expected) =>
  expected instanceof RegExp ? expected.test(text) : text.includes(expected);

// Runs in the page. The driver misses a control that moves, or that is only partly in view.
async function settle(control) {
  const toast = control.closest(".toast");
  if (toast) return toast.dataset.mounted === "true" && toast.getAnimations().length === 0;
  const { top, bottom } = control.getBoundingClientRect();
  if (top < 0 || bottom > innerHeight * 0.75)
    control.scrollIntoView({ block: "center", behavior: "instant" });
  const before = JSON.stringify(control.getBoundingClientRect());
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  return before === JSON.stringify(control.getBoundingClientRect());
}

// Runs in the page. What an open dialog covers does not count.
function findControl(name) {
  const controls = document.querySelectorAll(
    "button, a, input, select, textarea, [role^=menuitem], [role=option], [role=row]",
  );
  const nameOf = (control) =>
    control.getAttribute("aria-label") ?? (control.labels?.[0] ?? control).innerText.trim().split("\n")[0];
  const usable = (control) =>
    control.getClientRects().length &&
    !control.disabled &&
    !control.closest("[aria-hidden=true], [aria-disabled=true], [data-removed=true]");
  const dialog = [...document.querySelectorAll("[role=dialog]")].at(-1);
  const found = [...controls].filter((control) => usable(control) && nameOf(control) === name);
  return (
    (dialog
      ? found.find((control) => dialog.contains(control) || control.closest(".menu, .toast"))
      : found[0]) ?? null
  );
}
