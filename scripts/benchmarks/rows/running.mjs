// Starting confined code, against the npm sandbox `srt` and against the bare runtimes.
import assert from 'node:assert/strict'
import { join } from 'node:path'

import { write, writeEcho } from '../inputs.mjs'
import { packages, program } from '../peers.mjs'

/** @typedef {import('../bench.mjs').Bench} Bench */
/** @typedef {import('../bench.mjs').Row} Row */

const SRT = '@anthropic-ai/sandbox-runtime'
const cap = (script) => `---\nname: echo\ndescription: Echoes.\n---\n## Scripts\n### echo\n${script}\n`
const lua = (fields) => `return { id = "echo", ${fields} }\n`

const TOOLS = {
  bash: ['CAP.md', cap('schema: {"type":"object","properties":{"text":{}}}\n```bash\necho "$text"\n```')],
  JavaScript: ['CAP.md', cap('```js\n({ text }) => text\n```')],
  Lua: ['echo.lua', lua('tool = { name = "echo", description = "Echoes." }, handler = function(ctx) return ctx.tool_args.text end')],
}

/** @type {(bench: Bench, fill: (folder: string) => string) => string} */
function homeWith(bench, fill) {
  const home = bench.folder()
  bench.run([bench.binary, 'import', fill(bench.folder())], home)
  return home
}

/** @type {(file: string, content: string) => (folder: string) => string} */
const oneFile = (file, content) => (folder) => {
  write(join(folder, file), content)
  return join(folder, file)
}

/** @type {(bench: Bench, home: string) => import('../bench.mjs').Side} */
const echo = (bench, home) => ({
  command: [bench.binary, 'run', 'echo', '{"text":"measured"}'],
  home,
  check: (output) => assert.match(output, /measured/),
})

/** @type {Row[]} */
export default [
  ...Object.entries(TOOLS).map(([language, [file, content]]) => ({
    name: `run-${language.toLowerCase()}`,
    npm: packages(SRT),
    atLeast: 12,
    runs: 4,
    prepare: (bench) => ({
      job: `\`capdeck run\` of a confined ${language} tool, cold`,
      ours: echo(bench, homeWith(bench, oneFile(file, content))),
      peer: { ...program(bench, SRT, 'srt', 'echo', 'measured'), home: bench.folder(), check: (output) => assert.match(output, /measured/) },
    }),
  })),
  {
    name: 'run-node',
    atLeast: 1 / 1.5,
    runs: 6,
    prepare: (bench) => ({
      job: '`capdeck run` of a confined Node plugin, cold',
      ours: echo(bench, homeWith(bench, writeEcho)),
      peer: { label: `\`node -e 0\` ${process.versions.node}`, command: [process.execPath, '-e', '0'], check: (output) => assert.equal(output, '') },
    }),
  },
  {
    name: 'hook',
    atLeast: 1 / 8,
    runs: 10,
    prepare(bench) {
      const home = homeWith(bench, oneFile('echo.lua', lua('hooks = { after_agent_turn = function() end }')))
      bench.run([bench.binary, 'allow', 'echo', '--hooks'], home)
      const event = { hook_event_name: 'PreToolUse', session_id: '1', cwd: home, tool_name: 'Bash', tool_input: { command: 'ls' } }
      const input = join(home, 'event.json')
      write(input, JSON.stringify(event))
      const check = (output) => assert.equal(output, '')
      return {
        job: '`capdeck hook` with no matching hook',
        ours: { command: [bench.binary, 'hook'], input, home, check },
        peer: { label: '`/bin/true`', command: ['/bin/true'], input, home, check },
      }
    },
  },
]
