// Rolls dice with the system's random numbers. Capdeck has already checked the arguments against SKILL.md.
import { randomInt } from 'node:crypto'

export default {
  name: 'dice-roller',

  /** @type {(tool: string, args: {count?: number, sides?: number, modifier?: number}) => object} */
  execute(_tool, { count = 1, sides = 6, modifier = 0 }) {
    const rolls = Array.from({ length: count }, () => randomInt(sides) + 1)
    const total = rolls.reduce((sum, roll) => sum + roll, modifier)
    const bonus = modifier > 0 ? `+${modifier}` : modifier || ''
    return { success: true, output: `Rolled ${count}d${sides}${bonus}: ${rolls.join(', ')} (total ${total})` }
  },
}
