// Generates skills that are the same on every run, and compares what was installed with them.
import assert from 'node:assert/strict'
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

/** Gives a function that writes text which compresses about as well as prose. */
export function writer() {
  let state = 1
  const below = (limit) => (state = (state * 48271) % 2147483647) % limit
  const letter = () => 'eeettaaooiinnsshrdlcumwfgypbvk'[below(30)]
  const words = Array.from({ length: 4000 }, () => Array.from({ length: 2 + below(8) }, letter).join(''))
  /** @param {number} length */
  return (length) => {
    let text = ''
    while (text.length < length) text += `${words[below(1 + below(words.length))]} `
    return text.slice(0, length).trimEnd()
  }
}

/** @type {(path: string, content: string) => void} */
export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
}

/** @type {(name: string, text: (length: number) => string, bodyBytes?: number) => string} */
export const skillFile = (name, text, bodyBytes = 4000) =>
  `---\nname: ${name}\ndescription: Use ${text(200)}\nlicense: MIT\n---\n# ${name}\n\n${text(bodyBytes)}\n`

/**
 * Each skill is a SKILL.md, of 4 KB by default, with a reference and a script unless `bare`.
 * @type {(folder: string, count: number, options?: {bare?: boolean, bodyBytes?: number}) => string}
 */
export function writeSkills(folder, count, { bare = false, bodyBytes } = {}) {
  const text = writer()
  for (let number = 0; number < count; number++) {
    const name = `sample-${number}`
    write(join(folder, name, 'SKILL.md'), skillFile(name, text, bodyBytes))
    if (bare) continue
    write(join(folder, name, 'references/guide.md'), text(6000))
    write(join(folder, name, 'scripts/run.sh'), `# ${text(1000)}\n`)
  }
  return folder
}

/**
 * A skill with one Node tool, `echo`.
 * @type {(folder: string) => string}
 */
export function writeEcho(folder) {
  const tools = 'tools:\n  - name: echo\n    parameters: {text: {type: string, required: true}}'
  write(join(folder, 'SKILL.md'), `---\nname: echo\ndescription: Echoes.\n${tools}\n---\nCall it.\n`)
  write(join(folder, 'plugin/index.mjs'), 'export default { execute: (_, { text }) => text }\n')
  return folder
}

/** @type {(source: string, copy: string) => void} */
export function assertCopied(source, copy) {
  for (const entry of readdirSync(source, { withFileTypes: true })) {
    const [from, to] = [join(source, entry.name), join(copy, entry.name)]
    if (entry.isDirectory()) assertCopied(from, to)
    else assert.ok(readFileSync(from).equals(readFileSync(to)), `${to} differs from its source`)
  }
}
