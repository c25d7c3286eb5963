// The MCP server, against a one-tool server on the TypeScript SDK and against ripgrep.
import assert from 'node:assert/strict'
import { join } from 'node:path'

import { write, writeEcho, writeSkills, writer } from '../inputs.mjs'
import { meanTime, withServer } from '../mcp.mjs'
import { manifest, node, packages } from '../peers.mjs'

/** @typedef {import('../bench.mjs').Bench} Bench */

const SDK = '@modelcontextprotocol/sdk'
const SDK_SERVER = `
import { McpServer } from '${SDK}/server/mcp.js'
import { StdioServerTransport } from '${SDK}/server/stdio.js'
import { z } from 'zod'
const server = new McpServer({ name: 'echo', version: '1' })
server.registerTool('echo', { inputSchema: { text: z.string() } }, ({ text }) => ({ content: [{ type: 'text', text }] }))
await server.connect(new StdioServerTransport())
`

/** @type {(bench: Bench) => {label: string, server: string[], home: string}} */
function sdkServer(bench) {
  write(join(bench.peers, 'echo.mjs'), SDK_SERVER)
  const label = `a one-tool server on the TypeScript SDK ${manifest(bench, SDK).version}`
  return { label, server: [node(bench), join(bench.peers, 'echo.mjs')], home: bench.folder() }
}

/** The echo plugin among many skills, already searchable. */
function ourServer(bench, count) {
  const [home, source] = [bench.folder(), writeSkills(bench.folder(), count, { bare: true, bodyBytes: 8000 })]
  bench.run([bench.binary, 'import', source, writeEcho(bench.folder())], home)
  bench.run([bench.binary, 'search', 'echo'], home)
  return { server: [bench.binary, 'mcp'], home }
}

/** @type {import('../bench.mjs').Row[]} */
export default [
  {
    name: 'search',
    atLeast: 10,
    prepare(bench) {
      const count = bench.scaled(10_000)
      const ours = ourServer(bench, count)
      const words = writer()(4000).split(' ').filter((word) => word.length > 4)
      const query = (number) => words.slice(number * 3, number * 3 + 3)
      const search = (server) =>
        meanTime(40, async (number) => {
          const { content } = await server.call('capability_search', { query: query(number).join(' ') })
          assert.match(JSON.parse(content[0].text)[0].name, /^sample-/)
        })
      const patterns = query(0).flatMap((word) => ['-e', word])
      return {
        job: `One three-word search of ${count.toLocaleString('en')} skills of 8 KB, over MCP`,
        ours: { ...ours, time: (home) => withServer(bench, ours.server, home, search) },
        peer: {
          label: '`rg -l`',
          command: ['rg', '-li', ...patterns, join(ours.home, '.capdeck/cerebellum')],
          check: (output) => assert.match(output, /sample-/),
        },
      }
    },
  },
  {
    name: 'mcp-start',
    npm: packages(SDK),
    atLeast: 6,
    memoryShare: 1 / 4,
    runs: 3,
    prepare(bench) {
      const count = bench.scaled(10_000)
      const starting = (side) => ({
        ...side,
        time(home, timing) {
          const start = performance.now()
          return withServer(bench, side.server, home, async (server) => {
            const { tools } = await server.request('tools/list')
            const time = performance.now() - start
            assert.ok(tools.some(({ name }) => name === 'echo'))
            timing.megabytes = Math.max(timing.megabytes ?? 0, server.megabytes())
            return time
          })
        },
      })
      const job = `\`capdeck mcp\` from spawn to \`tools/list\`, ${count.toLocaleString('en')} skills`
      return { job, ours: starting(ourServer(bench, count)), peer: starting(sdkServer(bench)) }
    },
  },
  {
    name: 'mcp-call',
    npm: packages(SDK),
    atLeast: 1 / 8,
    prepare(bench) {
      const echo = (server) =>
        meanTime(2000, async (number) => assert.equal((await server.call('echo', { text: `${number}` })).content[0].text, `${number}`))
      const calling = (side) => ({ ...side, time: (home) => withServer(bench, side.server, home, echo) })
      return { job: 'A warm, confined, logged Node call over MCP', ours: calling(ourServer(bench, 100)), peer: calling(sdkServer(bench)) }
    },
  },
]
