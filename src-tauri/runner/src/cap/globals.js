// The globals of a cap's JavaScript, built on the worker's operations (operation.rs).
(native, { cap, siblings, services }) => {
  const MAX_AT_ONCE = 16;
  const { stringify, parse } = JSON;
  const queued = [];
  const waiting = new Map();
  const timers = new Map();
  const run = { running: 0, saving: 0 };
  let counter = 0;

  // Cutting text with slice() can leave half a surrogate pair, which UTF-8 cannot hold.
  const encode = (value) => stringify(value, (_, part) => (typeof part === "string" ? part.toWellFormed() : part));
  const text = (value) => (typeof value === "string" ? value : (stringify(value) ?? String(value)));
  const count = (value) => (value > 0 ? Math.min(Math.floor(value), Number.MAX_SAFE_INTEGER) : undefined);
  const asText = (error) => `Error: ${error.message}`;

  const startQueued = () => {
    for (; queued.length > 0 && run.running < MAX_AT_ONCE; run.running++) native.start(...queued.shift());
  };
  const perform = (operation) =>
    new Promise((resolve, reject) => {
      queued.push([++counter, encode(operation)]);
      const saves = "service" in operation || "write" in operation || "edit" in operation ? 1 : 0;
      run.saving += saves;
      // The error is made now, so that its stack names the script's line.
      waiting.set(counter, { resolve, reject, saves, error: new Error() });
      startQueued();
    });
  // Inside JSON text, such a half is an escape, which `encode` would not see.
  const unpacked = ([key, value]) => {
    try {
      return [key, ["data", "args", "set"].includes(key) && typeof value === "string" ? parse(value) : value];
    } catch {
      return [key, value];
    }
  };
  const service = (method, given) => {
    const params = method === "cap_store" ? Object.fromEntries(Object.entries(given ?? {}).map(unpacked)) : given;
    return perform({ service: { method, params: params ?? {} } });
  };
  const shell = (command, limit, merge_output) =>
    perform({ shell: { command: String(command), milliseconds: count(limit), merge_output } });
  const read = (path, offset, limit) =>
    perform({ read: { path, first_line: count(offset), line_count: count(limit) } });
  const done = () => ({ ok: true });

  const sh = async (command, limit) => {
    const { stdout, exit_code } = await shell(command, limit, true);
    return exit_code === null ? `${stdout}\nError: the command timed out after ${limit} ms`.trimStart() : stdout;
  };
  const shQuote = (word) => `'${String(word).replaceAll("'", "'\\''")}'`;
  const cat = (path, offset, limit) => read(path, offset, limit).catch(asText);
  const put = (path, content) => perform({ write: { path, content: text(content) } }).then(done);
  const gl = (glob, path) => perform({ files: { glob, path } }).catch(() => []);
  const haiku = (prompt, schema) => service("haiku", { prompt: text(prompt), schema });
  const shown = (part) => (part instanceof Error ? String(part) : text(part));
  const log = (...parts) => native.log(parts.map(shown).join(" ").toWellFormed());
  const unknown = (adapter, action, actions) => {
    throw new Error(`${adapter}: unknown action ${stringify(action)}; use ${actions}`);
  };

  const globals = {
    sh, shQuote, cat, put, gl, haiku, log,
    llm: haiku,
    str: (value) => stringify(value),
    console: { log, info: log, warn: log, error: log, debug: log },
    rg(pattern, path, options) {
      const { A, B, C, glob, head, type, i } = options ?? {};
      const context = { before: count(B ?? C), after: count(A ?? C), head: count(head) };
      return perform({ lines: { pattern, path, glob, type, ignore_case: !!i, ...context } }).catch(asText);
    },
    rgf: (pattern, path, glob) => perform({ files_that_match: { pattern, path, glob } }).catch(() => []),
    gh(args) {
      const words = Array.isArray(args) ? args.map(shQuote).join(" ") : String(args).trim();
      if (!REPO || /(^|[\s'])(-R|--repo)\b/.test(words)) return sh(`gh ${words}`);
      // Only some commands take -R; the others read the variable.
      const takesFlag = /^'?(pr|issue|run|workflow|release|label|cache|secret|variable)'?(?=\s)/;
      const repo = shQuote(REPO);
      return sh(`GH_REPO=${repo} gh ${words.replace(takesFlag, (command) => `${command} -R ${repo}`)}`);
    },
    store: (params) => service("cap_store", { ...params, capability: params?.capability ?? cap }).catch(asText),
    async web({ action, url, method, headers, body } = {}) {
      if (action === "search") throw new Error("web: search needs a search provider, and Capdeck has none; fetch its API");
      if (action !== "fetch") unknown("web", action, "fetch");
      const named = Object.entries(headers ?? {}).map(([name, value]) => [name.toLowerCase(), String(value)]);
      const hasBody = body !== undefined && body !== null;
      const implied = hasBody && typeof body !== "string" ? { "content-type": "application/json" } : {};
      return perform({
        fetch: {
          url,
          method: (method ?? (hasBody ? "POST" : "GET")).toUpperCase(),
          headers: { ...implied, ...Object.fromEntries(named) },
          body: hasBody ? text(body) : undefined,
        },
      });
    },
    async file({ action, file_path, path = file_path, content, pattern, offset, limit } = {}) {
      if (action === "read") return cat(path, offset, limit);
      if (action === "write") return put(path, content);
      return action === "glob" ? gl(pattern, path) : unknown("file", action, "read, write or glob");
    },
    Read: ({ file_path, offset, limit }) => read(file_path, offset, limit),
    Write: ({ file_path, content }) => put(file_path, content),
    Edit: ({ file_path, old_string, new_string, replace_all }) =>
      perform({ edit: { path: file_path, old: old_string, new: new_string, replace_all: !!replace_all } }).then(done),
    async Bash({ command, timeout }) {
      const result = await shell(command, timeout, false);
      if (result.exit_code !== null) return result;
      return { ...result, stderr: `${result.stderr}The command timed out after ${timeout} ms`, exit_code: 124 };
    },
    setTimeout(callback, delay, ...args) {
      timers.set(++counter, { due: performance.now() + (count(delay) ?? 0), fire: () => callback(...args) });
      return counter;
    },
    clearTimeout: (number) => void timers.delete(number),
  };
  for (const name of services) {
    const call = (params) => service(name, params).catch(asText);
    globals[`mcp__yesmem__${name}`] = globals[`mcp__capdeck__${name}`] = call;
  }
  // A tool named `store` or `escape` must not replace what its siblings rely on.
  for (const script of siblings.filter((name) => !(name in globalThis))) {
    globals[script] ??= (args) => service("sibling", { script, args: args ?? {} });
  }
  Object.assign(globalThis, globals);

  let repo;
  const findRepo = () => {
    const lookup = { shell: { command: "git remote get-url origin", merge_output: false } };
    const remote = parse(native.now(encode(lookup))).Ok?.stdout ?? "";
    return remote.trim().match(/([^/:]+\/[^/:]+?)(\.git)?\/?$/)?.[1] ?? "";
  };
  Object.defineProperty(globalThis, "REPO", { get: () => (repo ??= findRepo()), set: (value) => (repo = value) });

  const fail = (error) => {
    const line = String(error?.stack).match(/CAP\.md:(\d+)/)?.[1];
    run.error ??= `${shown(error)}${line ? ` (CAP.md, line ${line})` : ""}`.toWellFormed();
  };
  const earliest = () => [...timers].reduce((first, next) => (first?.[1].due <= next[1].due ? first : next), null);
  return Object.assign(run, {
    async start(body, args) {
      try {
        run.output = encode(await body(args)) ?? "null";
      } catch (error) {
        fail(error);
      }
    },
    nextTimer: () => (timers.size > 0 ? Math.max(0, earliest()[1].due - performance.now()) : undefined),
    deliver(settled) {
      if (settled) {
        const [number, result] = settled;
        const { resolve, reject, saves, error } = waiting.get(number);
        waiting.delete(number);
        run.running--;
        run.saving -= saves;
        startQueued();
        return "Ok" in result ? resolve(result.Ok) : reject(Object.assign(error, { message: result.Err }));
      }
      const [number, timer] = earliest();
      timers.delete(number);
      try {
        timer.fire();
      } catch (error) {
        fail(error);
      }
    },
  });
};
