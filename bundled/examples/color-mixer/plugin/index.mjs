// Converts and blends colors. A color is held as [red, green, blue], each from 0 to 255.

const NUMBER = String.raw`(\d+(?:\.\d+)?)`
const GAP = String.raw`(?:\s*,\s*|\s+)`
const HEX = /^#?([0-9a-f]{3}|[0-9a-f]{6})$/
const RGB = new RegExp(String.raw`^rgb\(\s*${NUMBER}${GAP}${NUMBER}${GAP}${NUMBER}\s*\)$`)
const HSL = new RegExp(String.raw`^hsl\(\s*${NUMBER}(?:deg)?${GAP}${NUMBER}%?${GAP}${NUMBER}%?\s*\)$`)

/** @type {(text: string) => number[]} */
function parse(text) {
  const color = text.trim().toLowerCase()
  const hex = color.match(HEX)?.[1]
  if (hex) return (hex.length === 3 ? hex.replace(/./g, '$&$&') : hex).match(/../g).map((pair) => parseInt(pair, 16))
  const rgb = color.match(RGB)?.slice(1).map(Number)
  if (rgb?.every((channel) => channel <= 255)) return rgb
  const hsl = color.match(HSL)?.slice(1).map(Number)
  if (hsl && hsl[1] <= 100 && hsl[2] <= 100) return fromHsl(hsl[0], hsl[1] / 100, hsl[2] / 100)
  throw new Error(`"${text}" is not a color. Write it as #0a84ff, rgb(10, 132, 255) or hsl(210, 100%, 52%).`)
}

/** @type {(hue: number, saturation: number, lightness: number) => number[]} */
function fromHsl(hue, saturation, lightness) {
  const reach = saturation * Math.min(lightness, 1 - lightness)
  return [0, 120, 240].map((primary) => {
    const distance = 180 - Math.abs(((hue - primary + 360) % 360) - 180)
    return 255 * (lightness + reach * Math.max(-1, Math.min(1, (90 - distance) / 30)))
  })
}

/** @type {(rgb: number[]) => string} */
function toHsl(rgb) {
  const [most, least] = [Math.max(...rgb), Math.min(...rgb)]
  const spread = most - least
  const strongest = rgb.indexOf(most)
  const hue = spread && 120 * strongest + (60 * (rgb[(strongest + 1) % 3] - rgb[(strongest + 2) % 3])) / spread
  const saturation = spread && spread / (255 - Math.abs(most + least - 255))
  return `hsl(${Math.round(hue + 360) % 360}, ${Math.round(saturation * 100)}%, ${Math.round((most + least) / 5.1)}%)`
}

/** @type {(color: number[]) => string} */
function describe(color) {
  const rgb = color.map(Math.round)
  const hex = rgb.map((channel) => channel.toString(16).padStart(2, '0')).join('')
  return `#${hex} = rgb(${rgb.join(', ')}) = ${toHsl(rgb)}`
}

export default {
  name: 'color-mixer',

  /** @type {(tool: string, args: {color: string, first: string, second: string, amount?: number}) => object} */
  execute(tool, { color, first, second, amount = 0.5 }) {
    if (tool === 'color_convert') return { success: true, output: describe(parse(color)) }
    const [from, to] = [parse(first), parse(second)]
    return { success: true, output: describe(from.map((channel, i) => channel + (to[i] - channel) * amount)) }
  },
}
