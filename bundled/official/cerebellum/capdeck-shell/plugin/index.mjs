// Runs one shell command. Capdeck confines it, and stops it when the call runs out of time.
import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'

const KEPT_AT_EACH_END = 32 * 1024
const LAST_OUTPUT_WAIT_MS = 250

/** Holds the start and the end of a command's output, however much it prints. */
class Output {
  start = ''
  end = ''
  dropped = 0

  /** @param {string} text */
  add(text) {
    const room = KEPT_AT_EACH_END - this.start.length
    this.start += text.slice(0, room)
    this.end += text.slice(room)
    this.dropped += Math.max(0, this.end.length - KEPT_AT_EACH_END)
    this.end = this.end.slice(-KEPT_AT_EACH_END)
  }

  toString() {
    const gap = this.dropped ? `\n[${this.dropped} characters left out]\n` : ''
    return (this.start + gap + this.end).toWellFormed()
  }
}

export default {
  name: 'capdeck-shell',

  /** @type {(tool: string, args: {command: string}) => object} */
  describeAction: (_tool, { command }) => ({
    title: 'Run a shell command',
    description: 'It can touch only what you have granted to capdeck-shell.',
    command,
    risk: 'medium',
  }),

  /** @type {(tool: string, args: {command: string, cwd?: string}, signal?: AbortSignal) => Promise<object>} */
  async execute(_tool, { command, cwd = '.' }, signal) {
    const folder = resolve(cwd)
    if (!existsSync(folder)) return { success: false, error: `The folder ${folder} does not exist.` }

    const child = spawn('bash', ['-c', command], { cwd: folder, signal, stdio: ['ignore', 'pipe', 'pipe'] })
    const output = new Output()
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => output.add(text))

    await new Promise((done, fail) => {
      child.on('close', done)
      child.on('error', (error) => signal?.aborted || fail(error))
      // A job left in the background keeps the pipes open. After a cancel, waiting lets Capdeck end it.
      child.on('exit', () => signal?.aborted || setTimeout(done, LAST_OUTPUT_WAIT_MS).unref())
    })

    const { exitCode, signalCode } = child
    if (exitCode === 0) return { success: true, output: `${output}`, exitCode }
    const error = signalCode ? `The command was ended by ${signalCode}.` : `The command exited with status ${exitCode}.`
    return { success: false, output: `${output}`, error, exitCode: exitCode ?? undefined }
  },
}
