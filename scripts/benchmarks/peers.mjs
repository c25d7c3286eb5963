// The peers from npm, each started directly on Node 22.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'

/** @typedef {import('./bench.mjs').Bench} Bench */

// The npm `node` package is only an installer for this one, which holds the binary.
const NODE = `node-linux-${process.arch}`

/** @type {(...names: string[]) => string[]} */
export const packages = (...names) => [`${NODE}@22`, ...names.map((name) => `${name}@latest`)]

/** @type {(bench: Bench) => string} */
export const node = (bench) => join(bench.peers, 'node_modules', NODE, 'bin/node')

/** @type {(bench: Bench, name: string) => {version: string, bin: Record<string, string>}} */
export const manifest = (bench, name) => JSON.parse(readFileSync(join(bench.peers, 'node_modules', name, 'package.json')))

/** @type {(bench: Bench, name: string, program: string, ...args: string[]) => {label: string, command: string[]}} */
export function program(bench, name, program, ...args) {
  const { version, bin } = manifest(bench, name)
  const command = [node(bench), join(bench.peers, 'node_modules', name, bin[program]), ...args]
  return { label: `\`${program} ${args[0]}\` ${version}`, command }
}
