// Serves the worker protocol on descriptor 3 for one plugin, and keeps one call's crash from the others.
'use strict';
const { AsyncLocalStorage } = require('node:async_hooks');
const { Socket } = require('node:net');
const vm = require('node:vm');
const network = require('./network.cjs');
const { loadPlugin } = require('./plugin.cjs');
const { failure, messageOf, toOutcome } = require('./result.cjs');

const { pluginDir, workspaceRoot, messageLimit } = JSON.parse(process.argv.pop());
const HOST_FUNCTIONS = ['listCapabilities', 'setCapabilityEnabled', 'deleteCapability', 'importCapability', 'reload'];
const { stringify, parse } = JSON;
const exit = process.exit.bind(process);
const currentCall = new AsyncLocalStorage();
/** @type {Map<number, AbortController>} */
const active = new Map();
/** @type {Map<number, {resolve: Function, reject: Function}>} */
const requests = new Map();
let lastRequest = 0;
let loading, initializing;

const channel = new Socket({ fd: 3 });
// "started" must have left before a tool runs, or a crash would get that call repeated.
channel._handle.setBlocking(true);
network.attributeTo(() => currentCall.getStore());

// Printed text must not pile up in memory, or arrive after the result. Lazy, as few plugins print.
for (const name of ['stdout', 'stderr']) {
  const { get } = Object.getOwnPropertyDescriptor(process, name);
  Object.defineProperty(process, name, {
    get() {
      const stream = get.call(process);
      stream._handle?.setBlocking(true);
      Object.defineProperty(process, name, { value: stream });
      return stream;
    },
  });
}

/** @param {object} message */
function send(message) {
  let line = stringify(message);
  // Half a surrogate pair, as `slice` leaves, is not valid JSON text to Capdeck.
  if (line.includes('\\ud')) {
    line = stringify(message, (_, value) => (typeof value === 'string' ? Buffer.from(value).toString() : value));
  }
  if (message.type === 'done' && Buffer.byteLength(line) >= messageLimit) {
    line = stringify({ type: 'exceeded', call: message.call, limit: 'output' });
  }
  channel.write(line + '\n');
}

/** Sends a call's one answer. @param {number} call @param {object} message */
function finish(call, message) {
  if (!active.has(call)) return;
  send({ ...message, call });
  active.delete(call);
}

/** @param {string} method @param {unknown[]} params */
function request(method, params) {
  return new Promise((resolve, reject) => {
    send({ type: 'request', call: currentCall.getStore(), request: ++lastRequest, method, params });
    requests.set(lastRequest, { resolve, reject });
  });
}

const context = {
  pluginDir,
  workspaceRoot,
  getCurrentConversationId: () => null,
  getChannelStatus: () => [],
  askUser: async () => ({ kind: 'unsupported' }),
  host: Object.fromEntries(HOST_FUNCTIONS.map((name) => [name, (...args) => request(`host.${name}`, args)])),
};

/**
 * With other calls under way, cuts off code that never yields, so that they can go on.
 * @param {number} call @param {number} timeout @param {() => unknown} work
 */
function withoutStarving(call, timeout, work) {
  if (active.size === 1) return work();
  send({ type: 'holding', call, holding: true });
  const key = Symbol.for('capdeck.work');
  globalThis[key] = work;
  try {
    const options = { timeout: Math.min(Math.max(timeout, 1), 2 ** 31), displayErrors: false };
    return vm.runInThisContext('globalThis[Symbol.for("capdeck.work")]()', options);
  } catch (error) {
    if (error?.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    send({ type: 'retire' });
    finish(call, { type: 'exceeded', limit: 'time' });
  } finally {
    delete globalThis[key];
    send({ type: 'holding', call, holding: false });
  }
}

/** @param {{call: number, operation: string, tool: string, args: unknown, timeout_ms: number}} message */
async function perform({ call, operation, tool, args, timeout_ms }) {
  const { signal } = active.get(call);
  let plugin;
  try {
    plugin = await (loading ??= loadPlugin(pluginDir));
    if (operation === 'tools') return plugin.tools();
    await (initializing ??= plugin.init(context));
  } catch (error) {
    send({ type: 'retire' });
    return operation === 'describe' ? null : failure(`The plugin could not be loaded: ${messageOf(error)}`);
  }
  if (signal.aborted) return failure('The call was cancelled.');
  send({ type: 'started', call });
  if (operation === 'describe') return plugin.describe(tool, args);
  return toOutcome(await withoutStarving(call, timeout_ms, () => plugin.execute(tool, args, signal)));
}

/** @param {{call: number, operation: string}} message */
async function serve(message) {
  try {
    finish(message.call, { type: 'done', value: (await perform(message)) ?? null });
  } catch (error) {
    const value = message.operation === 'describe' ? null : failure(messageOf(error));
    const outOfMemory = error instanceof RangeError && /allocation failed/i.test(error.message);
    finish(message.call, outOfMemory ? { type: 'exceeded', limit: 'memory' } : { type: 'done', value });
  }
}

async function stop() {
  active.forEach((controller) => controller.abort());
  active.clear();
  try {
    if (initializing) await (await loading).destroy();
  } catch {
    // The contract ignores errors in `destroy`.
  }
  exit(0);
}

/** @param {any} message */
function receive(message) {
  const { type, call } = message;
  if (type === 'call') {
    active.set(call, new AbortController());
    currentCall.run(call, serve, message);
  } else if (type === 'ping') {
    send({ type: 'pong', call });
  } else if (type === 'cancel') {
    currentCall.run(call, () => active.get(call)?.abort());
  } else if (type === 'reply') {
    const { resolve, reject } = requests.get(message.request);
    requests.delete(message.request);
    'Ok' in message.result ? resolve(message.result.Ok) : reject(new Error(message.result.Err));
  } else if (type === 'stop') {
    stop();
  }
}

/** Fails the call that is to blame. The rest finish, and then the worker goes. @param {string} how */
function crash(how) {
  send({ type: 'retire' });
  const blamed = currentCall.getStore() ?? (active.size === 1 ? [...active.keys()][0] : undefined);
  const controller = active.get(blamed);
  if (!controller) console.error(how);
  finish(blamed, { type: 'crashed', how });
  controller?.abort();
}

const exited = new Error('process.exit() was called');
process.exit = (code) => {
  if (active.size <= 1 && (active.size === 0 || active.has(currentCall.getStore()))) exit(code);
  crash(`exit code ${code ?? process.exitCode ?? 0}`);
  throw exited;
};
for (const event of ['uncaughtException', 'unhandledRejection']) {
  process.on(event, (error) => error === exited || crash(`uncaught ${error?.name ?? 'error'}: ${messageOf(error)}`));
}

let partial = '';
channel.setEncoding('utf8');
channel.on('data', (chunk) => {
  const lines = chunk.split('\n');
  lines[0] = partial + lines[0];
  partial = lines.pop();
  for (const line of lines) receive(parse(line));
});
channel.on('close', () => exit(0));
channel.on('error', () => exit(1));
