// Importing and listing, against the npm `skills` tool and against unzip.
import assert from 'node:assert/strict'
import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'

import { assertCopied, skillFile, write, writeSkills, writer } from '../inputs.mjs'
import { packages, program } from '../peers.mjs'

/** @typedef {import('../bench.mjs').Bench} Bench */

const npm = packages('skills')

/** @type {(bench: Bench, ...args: string[]) => {label: string, command: string[]}} */
const skills = (bench, ...args) => program(bench, 'skills', 'skills', ...args)

/** @type {(bench: Bench, count: number) => import('../bench.mjs').Side & {source: string}} */
function importing(bench, count) {
  const source = writeSkills(bench.folder(), count)
  const check = (_, home) => assertCopied(source, join(home, '.capdeck/cerebellum'))
  return { label: `our own ${count.toLocaleString('en')}`, command: [bench.binary, 'import', source], source, check }
}

/** @type {(bench: Bench, withIndex: boolean) => object} */
function listing(bench, withIndex) {
  const count = bench.scaled(10_000)
  const [ourHome, peerHome] = [bench.folder(), bench.folder()]
  const folder = writeSkills(join(peerHome, '.agents/skills'), count, { bare: true })
  bench.run([bench.binary, 'import', folder], ourHome)
  const check = (output) => assert.equal(JSON.parse(output).filter(({ name }) => name.startsWith('sample-')).length, count)
  const before = (home) => withIndex || rmSync(join(home, '.capdeck/cache'), { recursive: true })
  return {
    job: `List ${count.toLocaleString('en')} skills${withIndex ? '' : ' with no index'}`,
    ours: { command: [bench.binary, 'list', '--json'], home: ourHome, before, check },
    peer: { ...skills(bench, 'list', '--global', '--json'), home: peerHome, check },
  }
}

/** @type {import('../bench.mjs').Row[]} */
export default [
  {
    name: 'import',
    npm,
    atLeast: 10,
    prepare(bench) {
      const count = bench.scaled(1000)
      const { source, ...ours } = importing(bench, count)
      return {
        job: `Import ${count.toLocaleString('en')} skills`,
        ours,
        peer: {
          ...skills(bench, 'add', source, '--global', '--yes', '--copy', '--agent', 'codex', '--skill', '*'),
          check: (_, home) => assertCopied(source, join(home, '.agents/skills')),
        },
      }
    },
  },
  {
    name: 'import-link',
    npm,
    atLeast: 15,
    prepare(bench) {
      const count = bench.scaled(1000)
      const source = writeSkills(bench.folder(), count)
      const steps = 'source=$1; shift; "$0" import "$source" && "$0" agent link claude-code "$@" && "$0" agent link codex "$@"'
      const linkedIn = (...agents) => (_, home) => agents.forEach((agent) => assertCopied(source, join(home, agent, 'skills')))
      return {
        job: `Import ${count.toLocaleString('en')} skills and link them to two agents`,
        ours: { command: ['sh', '-c', steps, bench.binary, source, ...readdirSync(source)], check: linkedIn('.claude', '.codex') },
        peer: { ...skills(bench, 'add', source, '--global', '--yes', '--agent', 'claude-code', 'codex', '--skill', '*'), check: linkedIn('.claude', '.agents') },
      }
    },
  },
  {
    name: 'import-many',
    atLeast: 1 / 12,
    prepare(bench) {
      const count = bench.scaled(10_000)
      return { job: `Import ${count.toLocaleString('en')} skills`, ours: importing(bench, count), peer: importing(bench, bench.scaled(1000)) }
    },
  },
  {
    name: 'zip',
    atLeast: 1 / 1.5,
    megabytes: 64,
    prepare(bench) {
      const [count, source, text] = [bench.scaled(4900), bench.folder(), writer()]
      write(join(source, 'atlas/SKILL.md'), skillFile('atlas', text))
      for (let number = 1; number < count; number++) write(join(source, `atlas/${number % 50}/${number}.md`), text(9184))
      const zip = join(bench.folder(), 'atlas.zip')
      bench.run(['zip', '-qr', zip, 'atlas'], source)
      return {
        job: `Import a zip of ${count.toLocaleString('en')} files, ${Math.round((count * 9184) / 1e6)} MB unpacked`,
        ours: {
          command: [bench.binary, 'import', zip],
          check: (_, home) => assertCopied(source, join(home, '.capdeck/cerebellum')),
        },
        peer: {
          label: '`unzip -q` and `sync -f`',
          command: ['sh', '-c', 'unzip -q "$0" && sync -f .', zip],
          check: (_, home) => assertCopied(source, home),
        },
      }
    },
  },
  { name: 'list', npm, atLeast: 75, prepare: (bench) => listing(bench, true) },
  { name: 'list-no-index', npm, atLeast: 5, prepare: (bench) => listing(bench, false) },
]
