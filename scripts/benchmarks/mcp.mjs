// The least MCP client that will do, so that the time measured is the server's.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'

/**
 * @typedef {object} Connection
 * @property {(method: string, params?: object) => Promise<any>} request
 * @property {(tool: string, args: object) => Promise<any>} call
 * @property {() => number} megabytes The server's peak memory so far.
 */

/**
 * Starts a server, initialises it, does the work and waits for the server to leave.
 * @template T
 * @type {(bench: import('./bench.mjs').Bench, command: string[], home: string, work: (server: Connection) => Promise<T>) => Promise<T>}
 */
export async function withServer(bench, [program, ...args], home, work) {
  const server = spawn(program, args, { cwd: home, env: bench.environment(home), stdio: ['pipe', 'pipe', 'inherit'] })
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]()
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  let id = 0
  const request = async (method, params = {}) => {
    send({ id: ++id, method, params })
    for (;;) {
      const message = JSON.parse((await lines.next()).value)
      if (message.id === id) return message.result
    }
  }
  const call = (name, args) => request('tools/call', { name, arguments: args })
  const megabytes = () => Math.round((/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`))[1] * 1024) / 1e6)
  try {
    await request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'bench', version: '1' } })
    send({ method: 'notifications/initialized' })
    return await work({ request, call, megabytes })
  } finally {
    server.stdin.end()
    await once(server, 'exit')
  }
}

/**
 * The mean milliseconds of a job, repeated after a warm-up.
 * @type {(count: number, job: (number: number) => Promise<void>) => Promise<number>}
 */
export async function meanTime(count, job) {
  for (let number = 0; number < count / 4; number++) await job(count + number)
  const start = performance.now()
  for (let number = 0; number < count; number++) await job(number)
  return (performance.now() - start) / count
}
