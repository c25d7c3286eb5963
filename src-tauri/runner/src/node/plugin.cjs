// Loads a plugin in any of the shapes that real ones take, and gives it one.
'use strict';
const { existsSync } = require('node:fs');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');

const ENTRIES = ['index.mjs', 'index.js', 'index.cjs'];
const DISPATCHERS = ['execute', 'handleToolCall', 'handle', 'run', 'call', 'invoke', 'onToolCall', 'dispatch'];
const HANDLERS = ['handler', 'run', 'fn', 'execute', 'callback'];

/** @param {any} owner @param {string[]} names @returns {Function | undefined} */
function firstMethod(owner, names) {
  const name = names.find((name) => typeof owner?.[name] === 'function');
  return name && owner[name].bind(owner);
}

/** The tools, from a list of objects or names, or from a map by name. @returns {[string, any][]} */
function toolsOf({ tools }) {
  if (!Array.isArray(tools)) return Object.entries(tools ?? {});
  return tools.map((tool) => [tool?.name ?? tool, tool]).filter(([name]) => typeof name === 'string');
}

/** `require` starts several milliseconds sooner, where Node lets it load the module. @param {string} entry */
function loadModule(entry) {
  try {
    return require(entry);
  } catch (error) {
    if (error?.code !== 'ERR_REQUIRE_ESM' && error?.code !== 'ERR_REQUIRE_ASYNC_MODULE') throw error;
    return import(pathToFileURL(entry).href);
  }
}

/** @param {string} pluginDir */
async function loadPlugin(pluginDir) {
  const entry = ENTRIES.map((name) => join(pluginDir, name)).find(existsSync);
  if (!entry) throw new Error(`plugin/ has no entry file. Add one of ${ENTRIES.join(', ')}.`);
  const module = await loadModule(entry);
  const plugin = module.default ?? module;
  const dispatch = firstMethod(plugin, typeof plugin === 'function' ? ['execute'] : DISPATCHERS);

  return {
    init: async (context) => plugin.init?.(context),
    destroy: async () => plugin.destroy?.(),
    describe: async (tool, args) => plugin.describeAction?.(tool, args),
    tools: () =>
      toolsOf(plugin).map(([name, tool]) => ({
        name,
        description: String(tool?.description ?? ''),
        parameters: tool?.parameters ?? {},
      })),
    execute(name, args, signal) {
      if (dispatch) return dispatch(name, args, signal);
      const tool = toolsOf(plugin).find(([other]) => other === name)?.[1];
      const handler = typeof tool === 'function' ? tool : firstMethod(tool, HANDLERS);
      if (handler) return handler(args, signal);
      throw new Error(`The plugin has no code for the tool ${name}. Export execute(toolName, args) from it.`);
    },
  };
}

module.exports = { loadPlugin };
