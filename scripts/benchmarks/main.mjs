// Builds the command line and installs the peers, then starts again without a network to measure.
import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { availableParallelism, cpus } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'

import { Bench } from './bench.mjs'

/** @typedef {import('./bench.mjs').Row} Row */

const here = fileURLToPath(new URL('.', import.meta.url))
const root = resolve(here, '../..')

const { values: options, positionals: picked } = parseArgs({
  allowPositionals: true,
  options: {
    binary: { type: 'string' },
    runs: { type: 'string', default: '5' },
    scale: { type: 'string', default: '1' },
    help: { type: 'boolean' },
    'offline-in': { type: 'string' },
  },
})

/** @returns {Promise<Row[]>} */
async function loadRows() {
  const files = readdirSync(join(here, 'rows')).sort()
  return (await Promise.all(files.map((file) => import(`./rows/${file}`)))).flatMap((module) => module.default)
}

/** @type {(program: string, args: string[]) => void} */
function run(program, args) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: 'inherit' })
  if (error) console.error(`Cannot run ${program}: ${error.message}. Install it and try again.`)
  if (status !== 0) process.exit(status ?? 1)
}

/** @param {Row[]} rows */
function setUp(rows) {
  const metadata = execFileSync('cargo', ['metadata', '--no-deps', '--format-version=1'], { cwd: root })
  const target = JSON.parse(metadata).target_directory
  const folder = join(target, 'bench')
  mkdirSync(join(folder, 'peers'), { recursive: true })
  if (!options.binary) run('cargo', ['build', '--release', '--locked', '--no-default-features', '--bin', 'capdeck'])
  const binary = resolve(options.binary ?? join(target, 'release/capdeck'))
  if (!existsSync(binary)) throw new Error(`There is no binary at ${binary}.`)

  const packages = [...new Set(rows.flatMap((row) => row.npm ?? []))]
  const quietly = ['--no-audit', '--no-fund', '--ignore-scripts', '--loglevel=error']
  if (packages.length) run('npm', ['install', '--prefix', join(folder, 'peers'), ...quietly, ...packages])

  const again = [process.argv[1], ...picked, '--runs', options.runs, '--scale', options.scale, '--binary', binary]
  run('bwrap', ['--dev-bind', '/', '/', '--unshare-net', process.execPath, ...again, '--offline-in', folder])
}

/** @type {(rows: Row[], folder: string) => Promise<void>} */
async function measure(rows, folder) {
  const scale = Number(options.scale)
  console.log(`\n${cpus()[0].model}, ${availableParallelism()} cores. Median of ${options.runs} runs (least to most).\n`)
  console.log('| Job | Capdeck | Peer | Peer ÷ Capdeck | Goal |\n|---|---|---|---|---|')
  for (const row of rows) {
    const scratch = mkdtempSync(join(folder, `${row.name}-`))
    try {
      const bench = new Bench({ binary: options.binary, peers: join(folder, 'peers'), scratch, scale })
      const { job, ours, peer } = await row.prepare(bench)
      const [mine, theirs] = await bench.compare([ours, peer], Number(options.runs) * (row.runs ?? 1))
      const ratio = theirs.median / mine.median
      const megabytes = row.megabytes ?? (row.memoryShare && Math.round(row.memoryShare * theirs.megabytes))
      const met = ratio >= (row.atLeast ?? 0) && !(mine.megabytes > megabytes)
      const goal = [row.atLeast && `${+row.atLeast.toFixed(2)}×`, megabytes && `${megabytes} MB`].filter(Boolean)
      const verdict = goal.length && scale === 1 ? `${goal.join(', ')}: ${met ? 'met' : 'MISSED'}` : '-'
      console.log(`| ${job} | ${mine} | ${peer.label}: ${theirs} | ${ratio.toFixed(ratio < 10 ? 2 : 0)}× | ${verdict} |`)
      if (!met && scale === 1) process.exitCode = 1
    } finally {
      rmSync(scratch, { recursive: true, force: true })
    }
  }
}

const all = await loadRows()
const names = all.map((row) => row.name)
if (options.help || picked.some((name) => !names.includes(name)) || !(options.runs >= 1 && options.scale > 0)) {
  console.error(`Usage: scripts/bench [ROW…] [--runs N] [--scale FRACTION] [--binary PATH]\nRows: ${names.join(', ')}`)
  process.exit(options.help ? 0 : 2)
}
const rows = all.filter((row) => !picked.length || picked.includes(row.name))
if (options['offline-in']) await measure(rows, options['offline-in'])
else setUp(rows)
