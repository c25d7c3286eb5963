// Importing and listing, against the npm `skills` tool and against unzip.
import assert from 'node:assert/strict'
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'

import { assertCopied, skillFile, write, writeSkills, writer } from '../inputs.mjs'

/** @typedef {import('../bench.mjs').Bench} Bench */

// The npm `node` package is only an installer for this one, which holds the binary.
const NODE = `node-linux-${process.arch}`
const npm = ['skills@latest', `${NODE}@22`]

/** @type {(bench: Bench, ...args: string[]) => {label: string, command: string[]}} */
function skills(bench, ...args) {
  const modules = join(bench.peers, 'node_modules')
  const { version, bin } = JSON.parse(readFileSync(join(modules, 'skills/package.json')))
  const command = [join(modules, NODE, 'bin/node'), join(modules, 'skills', bin.skills), ...args]
  return { label: `\`skills ${args[0]}\` ${version}`, command }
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
      const source = writeSkills(bench.folder(), count)
      return {
        job: `Import ${count.toLocaleString('en')} skills`,
        ours: {
          command: [bench.binary, 'import', source],
          check: (_, home) => assertCopied(source, join(home, '.capdeck/cerebellum')),
        },
        peer: {
          ...skills(bench, 'add', source, '--global', '--yes', '--copy', '--agent', 'codex', '--skill', '*'),
          check: (_, home) => assertCopied(source, join(home, '.agents/skills')),
        },
      }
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
  { name: 'list', npm, atLeast: 30, prepare: (bench) => listing(bench, true) },
  { name: 'list-no-index', npm, atLeast: 2, prepare: (bench) => listing(bench, false) },
]
