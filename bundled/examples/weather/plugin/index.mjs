// Finds a place with Open-Meteo's geocoding API, then asks its forecast API about it.

const GEOCODING_URL = process.env.OPEN_METEO_GEOCODING_URL || 'https://geocoding-api.open-meteo.com'
const FORECAST_URL = process.env.OPEN_METEO_URL || 'https://api.open-meteo.com'

/** The WMO weather codes that Open-Meteo reports. */
const CONDITIONS = {
  'clear': [0],
  'mostly clear': [1],
  'partly cloudy': [2],
  'overcast': [3],
  'fog': [45, 48],
  'drizzle': [51, 53, 55],
  'freezing drizzle': [56, 57],
  'rain': [61, 63],
  'heavy rain': [65],
  'freezing rain': [66, 67],
  'snow': [71, 73, 77],
  'heavy snow': [75],
  'showers': [80, 81],
  'heavy showers': [82],
  'snow showers': [85, 86],
  'thunderstorms': [95],
  'thunderstorms with hail': [96, 99],
}

/** @type {(base: string, path: string, query: object, signal?: AbortSignal) => Promise<object>} */
async function get(base, path, query, signal) {
  const url = new URL(`${base.trim().replace(/\/$/, '')}${path}?${new URLSearchParams(query)}`)
  const response = await fetch(url, { signal }).catch((error) => {
    throw new Error(`Could not reach ${url.host}: ${error.cause?.message ?? error.message}`)
  })
  if (response.ok) return response.json()
  const { reason = response.statusText } = await response.json().catch(() => ({}))
  throw new Error(`${url.host} answered ${response.status}: ${reason}`)
}

/** @type {(place: object) => string} */
const fullName = (place) => [...new Set([place.name, place.admin1, place.country].filter(Boolean))].join(', ')

/**
 * The search takes a bare name, so what follows a comma picks among its results.
 * @type {(location: string, signal?: AbortSignal) => Promise<object>}
 */
async function findPlace(location, signal) {
  const [name, ...areas] = location.split(',').map((part) => part.trim()).filter(Boolean)
  if (!name) throw new Error('The location is empty. Name a town.')
  const { results = [] } = await get(GEOCODING_URL, '/v1/search', { name, count: areas.length ? 100 : 1 }, signal)
  const { compare } = new Intl.Collator('en', { sensitivity: 'base' })
  const liesIn = (place, area) =>
    [place.admin1, place.admin2, place.country, place.country_code].some((known) => known && !compare(known, area))
  const place = results.find((candidate) => areas.every((area) => liesIn(candidate, area)))
  if (place) return place
  const hint = results.length ? `Try one of: ${results.slice(0, 5).map(fullName).join('; ')}.` : 'Try a larger town nearby.'
  throw new Error(`No place matches "${location}". ${hint}`)
}

export default {
  name: 'weather',

  /** @type {(tool: string, args: {location: string, units?: string}, signal?: AbortSignal) => Promise<object>} */
  async execute(_tool, { location, units = 'celsius' }, signal) {
    const place = await findPlace(location, signal)
    const query = {
      latitude: place.latitude,
      longitude: place.longitude,
      current: 'weather_code,temperature_2m,relative_humidity_2m,wind_speed_10m',
      daily: 'temperature_2m_min,temperature_2m_max',
      forecast_days: 1,
      timezone: 'auto',
      temperature_unit: units,
      wind_speed_unit: units === 'fahrenheit' ? 'mph' : 'kmh',
    }
    const { current, daily } = await get(FORECAST_URL, '/v1/forecast', query, signal)
    const [degrees, speed] = units === 'fahrenheit' ? ['°F', 'mph'] : ['°C', 'km/h']
    const sky = Object.keys(CONDITIONS).find((name) => CONDITIONS[name].includes(current.weather_code))
    const now = [
      sky ?? `weather code ${current.weather_code}`,
      current.temperature_2m + degrees,
      `humidity ${current.relative_humidity_2m}%`,
      `wind ${current.wind_speed_10m} ${speed}`,
    ]
    const today = daily ? ` Today ${daily.temperature_2m_min[0]} to ${daily.temperature_2m_max[0]}${degrees}.` : ''
    return { success: true, output: `${fullName(place)}: ${now.join(', ')}.${today}` }
  },
}
