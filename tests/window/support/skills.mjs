// Skills for the tests to install.

import { join } from "node:path";

export const skillText = (name, body = "Do it well.", fields = "description: A test skill.") =>
  `---\nname: ${JSON.stringify(name)}\n${fields}\n---\n\n${body}\n`;

/** Writes a skill straight into the watched folder, as a person with an editor would. */
export const install = (home, folder, text = skillText(folder)) =>
  home.write(join(home.deck, "cerebellum", folder, "SKILL.md"), text);

/** Installs a skill with one tool, `<name>_run`, whose code is the body of an async function of `args`. */
export function installPlugin(home, name, code, { fields = "", parameters = {} } = {}) {
  const tools = [{ name: `${name}_run`, description: "Runs the test's code.", parameters }];
  home.write(join(home.deck, "cerebellum", name, "plugin/index.mjs"), pluginText(code));
  return install(
    home,
    name,
    skillText(
      name,
      "Call its tool.",
      `description: A test plugin.\ntools: ${JSON.stringify(tools)}\n${fields}`,
    ),
  );
}

export const pluginText = (code) =>
  `export default {\n  async execute(tool, args) {\n    ${code}\n  },\n};\n`;
