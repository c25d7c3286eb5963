// Reads and writes text files. Capdeck's sandbox decides which ones can be reached.
import { createReadStream } from 'node:fs'
import { mkdir, readdir, stat, writeFile } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'

const PART_SIZE = 64 * 1024

/**
 * The file's lines with their endings. A line longer than a part is cut, so that memory stays small.
 * @param {string} path
 */
async function* lines(path) {
  const decoder = new TextDecoder('utf-8', { fatal: true })
  let line = ''
  for await (const chunk of createReadStream(path)) {
    for (const piece of decoder.decode(chunk, { stream: true }).split(/(?<=\n)/)) {
      if (line.length <= PART_SIZE) line += piece
      if (!piece.endsWith('\n')) continue
      yield line
      line = ''
    }
  }
  line += decoder.decode()
  if (line) yield line
}

/** @param {{path: string, startLine?: number, endLine?: number}} args */
async function read({ path, startLine = 1, endLine = Infinity }) {
  if (endLine < startLine) throw new Error('endLine is before startLine.')
  if ((await stat(path)).isDirectory()) {
    const entries = await readdir(path, { withFileTypes: true })
    return entries.map((entry) => entry.name + (entry.isDirectory() ? '/' : '')).sort().join('\n')
  }
  let text = ''
  let number = 0
  for await (const line of lines(path)) {
    if (++number < startLine) continue
    if (text.length + line.length > PART_SIZE) {
      if (text) return `${text}[More follows: read again with startLine ${number}.]`
      const start = line.slice(0, PART_SIZE).toWellFormed()
      return `${start}\n[Line ${number} is too long and was cut. The next startLine is ${number + 1}.]`
    }
    text += line
    if (number === endLine) break
  }
  if (startLine > Math.max(number, 1)) throw new Error(`${path} has only ${number} lines.`)
  return text
}

/** @param {{path: string, content: string, mode?: 'overwrite' | 'append'}} args */
async function write({ path, content, mode }) {
  await mkdir(dirname(path), { recursive: true })
  await writeFile(path, content, { flag: mode === 'append' ? 'a' : 'w' })
  return `${mode === 'append' ? 'Appended' : 'Wrote'} ${Buffer.byteLength(content)} bytes to ${path}`
}

export default {
  name: 'capdeck-files',

  /** @type {(tool: string, args: {path: string}) => Promise<object>} */
  async execute(tool, args) {
    if (/^~(\/|$)/.test(args.path)) return { success: false, error: '~ is not expanded here. Give the full path.' }
    const path = resolve(args.path)
    try {
      return { success: true, output: await (tool === 'file_write' ? write : read)({ ...args, path }) }
    } catch (error) {
      const notText = error.code === 'ERR_ENCODING_INVALID_ENCODED_DATA'
      return { success: false, error: notText ? `${path} is not UTF-8 text.` : error.message }
    }
  },
}
