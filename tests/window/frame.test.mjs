// What holds on every screen of the real window.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch, until } from "./support/app.mjs";
import { serve } from "./support/server.mjs";

const unnamedControls = () =>
  [...document.querySelectorAll("button, input, select, textarea")]
    .filter(
      (control) =>
        !(
          control.ariaLabel ||
          control.labels[0]?.textContent ||
          (control.localName === "button" && control.textContent.trim())
        ),
    )
    .map((control) => control.outerHTML);

test("every screen and tab loads, and names each of its controls", async (t) => {
  const app = await launch(t, { prepare: (home) => home.cli("examples", "dice-roller") });
  async function check(place) {
    await app.click(place);
    await app.seesNo("Loading…");
    assert.doesNotMatch(await app.text(), /This did not load/, place);
    assert.deepEqual(await app.script(unnamedControls), [], place);
  }

  await app.click("dice-roller");
  await app.sees("Dice roller", ".markdown");
  const tabs = await app.names("[role=tab]");
  const screens = await app.names("nav button");
  assert.ok(tabs.includes("Access") && screens.includes("Settings"));
  for (const place of [...tabs, ...screens]) await check(place);
});

test("the theme follows the system until the person picks one, which is remembered", async (t) => {
  const app = await launch(t, { env: { GTK_THEME: "Adwaita:dark" } });
  const isDark = () =>
    app.script(() => Number(getComputedStyle(document.documentElement).backgroundColor.match(/\d+/)) < 128);
  assert.equal(await isDark(), true);

  await app.click("Settings");
  await app.click("Light");
  assert.equal(await isDark(), false);
  await app.script(() => void setTimeout(() => location.reload()));
  await app.find("Import the examples");
  assert.equal(await isDark(), false);
});

test("the page can load nothing from the network", async (t) => {
  const { host, requests } = await serve(t);
  const app = await launch(t);
  await app.script((url) => {
    window.blocked = [];
    addEventListener("securitypolicyviolation", (event) => window.blocked.push(event.effectiveDirective));
    new Image().src = url;
    fetch(url).catch(() => {});
  }, `http://${host}/`);
  await until("both to be blocked", () =>
    app.script(() => ["img-src", "connect-src"].every((rule) => window.blocked.includes(rule))),
  );
  assert.deepEqual(requests, []);
});

test("a home that cannot be opened shows why", async (t) => {
  const app = await launch(t, {
    prepare: (home) => home.write(home.deck, "a file where the folder should be"),
  });
  assert.ok((await app.sees("This did not load")).includes(app.deck));
});
