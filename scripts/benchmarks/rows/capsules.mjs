// Capsule calls must not slow down as the store grows: each row compares 100,000 capsules with 1,000.
import assert from 'node:assert/strict'
import { join } from 'node:path'

import { write, writer } from '../inputs.mjs'
import { meanTime, withServer } from '../mcp.mjs'

/** @typedef {import('../bench.mjs').Bench} Bench */
/** @typedef {(tool: string, args: object) => Promise<any>} Call */

const CALLS = 100
const SECTIONS = ['Objective', 'Status', 'Decisions', 'Next actions', 'Key locations', 'Open questions']

const words = writer()
const capsuleText = () => SECTIONS.map((name) => `## ${name}\n${words(150)}\n`).join('\n')

/**
 * A home whose capsules are all in one workspace, ten to a run.
 * @type {(bench: Bench, count: number) => string}
 */
function homeWith(bench, count) {
  const home = bench.folder()
  const record = (_, number) => ({
    id: `id-${number}`,
    workspace_raw: 'default',
    name_raw: `note-${number}`,
    capsule_text: capsuleText(),
    tags: [`tag-${number % 20}`],
    run_id: `run-${Math.floor(number / 10)}`,
    phase: `phase-${number % 5}`,
    created_at: number,
    updated_at: number,
  })
  write(join(home, 'all.jsonl'), Array.from({ length: count }, record).map((line) => JSON.stringify(line)).join('\n'))
  write(join(home, '.capdeck/config.toml'), '[capsules]\nmax_import_bytes = 1_000_000_000\n')
  const { output } = bench.run([bench.binary, 'capsule', 'import', '--path', 'all.jsonl'], home)
  assert.equal(JSON.parse(output).imported, count)
  return home
}

/**
 * Times calls made one after another on an open connection, so that no process start evens out the sides.
 * @type {(bench: Bench, home: string, job: (call: Call) => Promise<void>) => Promise<number>}
 */
const timeCalls = (bench, home, job) =>
  withServer(bench, [bench.binary, 'mcp'], home, (server) => {
    const call = async (name, args) => JSON.parse((await server.call(name, args)).content[0].text)
    return meanTime(CALLS, () => job(call))
  })

/** @type {(verb: string, job: (call: Call, anyOf: number, count: number) => Promise<void>) => import('../bench.mjs').Row} */
const row = (verb, job) => ({
  name: `capsule-${verb}`,
  atLeast: 0.5,
  prepare(bench) {
    const side = (count) => {
      let pick = 0
      const time = (home) => timeCalls(bench, home, (call) => job(call, (pick = (pick + 7919) % count), count))
      return { label: `${count.toLocaleString('en')} capsules`, home: homeWith(bench, count), time }
    }
    const [ours, peer] = [side(bench.scaled(100_000)), side(bench.scaled(1000))]
    return { job: `One \`capsule_${verb}\` among ${ours.label}`, ours, peer }
  },
})

let stored = 0

export default [
  row('store', async (call) => {
    const saved = await call('capsule_store', { name: `new-${stored++}`, tags: ['new'], capsule_text: capsuleText() })
    assert.equal(saved.revision, 1)
  }),
  row('fetch', async (call, number) => {
    assert.equal((await call('capsule_fetch', { name: `note-${number}` })).id, `id-${number}`)
  }),
  // Alternately the newest of the workspace, and of one run and phase.
  row('latest', async (call, number, count) => {
    const within = number % 2 ? { run_id: `run-${Math.floor(number / 10)}`, phase: `phase-${number % 5}` } : {}
    const { item } = await call('capsule_latest', { ...within, include_text: true })
    assert.equal(item.run_id, within.run_id ?? `run-${Math.floor((count - 1) / 10)}`)
  }),
]
