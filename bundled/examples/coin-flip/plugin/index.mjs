// Tosses coins with the system's random numbers.
import { randomInt } from 'node:crypto'

export default {
  name: 'coin-flip',

  /** @type {(tool: string, args: {count?: number}) => object} */
  execute(_tool, { count = 1 }) {
    const sides = Array.from({ length: count }, () => (randomInt(2) ? 'heads' : 'tails'))
    const heads = sides.filter((side) => side === 'heads').length
    const tally = count > 1 ? ` (${heads} heads, ${count - heads} tails)` : ''
    return { success: true, output: sides.join(', ') + tally }
  },
}
