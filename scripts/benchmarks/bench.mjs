// Runs two sides of one job in turns, each in scratch homes, and times them.
import { spawnSync } from 'node:child_process'
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

/**
 * @typedef {object} Row One line of the table. Each file in rows/ exports a list of these.
 * @property {string} name What picks it on the command line.
 * @property {string[]} [npm] Packages that its peer needs.
 * @property {number} [atLeast] The goal for the peer's time divided by ours.
 * @property {number} [megabytes] The goal for our peak memory.
 * @property {number} [memoryShare] The goal for our peak memory divided by the peer's.
 * @property {number} [runs] How many times the usual number of rounds, for a job so short that one round is noise.
 * @property {(bench: Bench) => {job: string, ours: Side, peer: Side}} prepare Writes the inputs; may be async.
 *
 * @typedef {object} Side
 * @property {string} [label] How the table names a peer.
 * @property {string[]} [command] What is timed.
 * @property {string} [input] A file for the command's standard input.
 * @property {(home: string, timing: Timing) => Promise<number>} [time] Instead of a command: does the job and gives its milliseconds.
 * @property {string} [home] Shared by every run. Without it, each run gets an empty one.
 * @property {(home: string) => void} [before] Runs before each run, untimed.
 * @property {(output: string, home: string) => void} [check] Throws unless the command did the work.
 */

const GNU_TIME = '/usr/bin/time'

class Timing {
  /** @type {number[]} */
  times = []
  /** @type {number | undefined} */
  megabytes

  get median() {
    const sorted = this.times.toSorted((a, b) => a - b)
    return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2
  }

  toString() {
    const round = (time) => time.toFixed(time < 1 ? 2 : time < 10 ? 1 : 0)
    const range = `${round(Math.min(...this.times))} to ${round(Math.max(...this.times))}`
    return `${round(this.median)} ms (${range})${this.megabytes ? `, ${this.megabytes} MB` : ''}`
  }
}

export class Bench {
  /** @param {{binary: string, peers: string, scratch: string, scale: number}} settings */
  constructor({ binary, peers, scratch, scale }) {
    Object.assign(this, { binary, peers, scratch, scale })
  }

  /** @param {number} full */
  scaled(full) {
    return Math.max(1, Math.round(full * this.scale))
  }

  /** A new empty folder. None is deleted until the row ends, because deleting slows the next writes. */
  folder() {
    return mkdtempSync(join(this.scratch, 'f'))
  }

  /** @param {string} home */
  environment(home) {
    const quiet = { DISABLE_TELEMETRY: '1', DO_NOT_TRACK: '1', CAPDECK_KEYCHAIN: 'off' }
    return { PATH: process.env.PATH, HOME: home, CAPDECK_HOME: join(home, '.capdeck'), ...quiet }
  }

  /** @type {(command: string[], home: string, input?: string) => {output: string, time: number}} */
  run([program, ...args], home, input = '/dev/null') {
    const file = join(this.scratch, 'output')
    const [stdin, stdout] = [openSync(input), openSync(file, 'w')]
    const start = performance.now()
    const done = spawnSync(program, args, { cwd: home, env: this.environment(home), stdio: [stdin, stdout, 'pipe'] })
    const time = performance.now() - start
    for (const descriptor of [stdin, stdout]) closeSync(descriptor)
    const output = readFileSync(file, 'utf8')
    if (done.status !== 0) throw new Error(`${program} failed: ${done.error ?? done.stderr}\n${output.slice(-2000)}`)
    return { output, time }
  }

  /**
   * The first round warms the caches and measures memory; it is not timed.
   * @type {(sides: Side[], runs: number) => Promise<Timing[]>}
   */
  async compare(sides, runs) {
    const timings = sides.map(() => new Timing())
    const peak = join(this.scratch, 'peak')
    for (let round = 0; round <= runs; round++) {
      const order = round % 2 ? [0, 1] : [1, 0]
      for (const [side, timing] of order.map((index) => [sides[index], timings[index]])) {
        const home = side.home ?? this.folder()
        side.before?.(home)
        // Otherwise a side that flushes would pay for what the other left unwritten.
        spawnSync('sync', ['-f', this.scratch])
        const meter = round === 0 && side.command && existsSync(GNU_TIME) ? [GNU_TIME, '-f', '%M', '-o', peak] : []
        const { output, time } = side.time ? { time: await side.time(home, timing) } : this.run([...meter, ...side.command], home, side.input)
        if (side.command) side.check(output, home)
        if (meter.length) timing.megabytes = Math.round((readFileSync(peak, 'utf8') * 1024) / 1e6)
        if (round > 0) timing.times.push(time)
      }
    }
    return timings
  }
}
