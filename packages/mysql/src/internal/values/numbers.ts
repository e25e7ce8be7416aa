// Numbers as decimal digits, and back, without a change of value.

/** The digits of a number without sign, point or outer zeros, and how many of them come before the point. */
const significand = (text: string): readonly [digits: string, point: number] => {
  const [, whole = "", fraction = "", exponent = 0] = /^-?(\d*)\.?(\d*)(?:e(.+))?$/i.exec(text) ?? []
  const all = whole + fraction
  const first = all.search(/[1-9]/)
  let end = all.length
  while (all[end - 1] === "0") end--
  return first < 0 ? ["", 0] : [all.slice(first, end), whole.length - first + Number(exponent)]
}

/** The number without an exponent, or `undefined` if no DECIMAL can hold it. */
export const toDecimal = (value: number): string | undefined => {
  // Past 2^53, a number prints with zeros in place of the last digits that a BIGINT would store.
  if (Number.isInteger(value) && Math.abs(value) < 2 ** 64) return String(BigInt(value))
  const [digits, point] = significand(String(value))
  if (point > 65 || digits.length - point > 30) return undefined
  const fraction = point < digits.length ? `.${"0".repeat(Math.max(0, -point))}${digits.slice(Math.max(0, point))}` : ""
  return `${value < 0 ? "-" : ""}${point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0"}${fraction}`
}

/** The shortest number that a FLOAT column would store as this one: 0.1 for 0.10000000149011612. */
export const shortestFloat = (value: number): number => {
  const magnitude = Math.floor(Math.log10(Math.abs(value)))
  for (let digits = 6; digits <= 9 && Number.isFinite(magnitude); digits++) {
    const places = digits - 1 - magnitude
    // Dividing by a power of ten is exact up to 1e22, and takes a tenth of the time of toPrecision.
    const short =
      places >= 0 && places <= 22 ? Math.round(value * 10 ** places) / 10 ** places : Number(value.toPrecision(digits))
    if (Math.fround(short) === value) return short
  }
  return value
}

const fitsInNumber = (text: string): boolean => {
  const value = Number(text)
  if (!/[.e]/i.test(text)) return Number.isSafeInteger(value)
  return Number.isFinite(value) && significand(text).join() === significand(String(value)).join()
}

/** A number keeps any 15 digits, within its range. */
const mayNotFit = /(?<![\d.])[\d.]{16}|\d[eE][+-]?\d{3}/
/** An escape is passed over, so that each quote that is matched opens or closes a string. */
const quotesAndNumbers = /\\.|"|-?\d[\d.eE+-]*/gs

/** As JSON.parse, but gives a number that JavaScript would round as a string of its digits, as a BIGINT column does. */
export const parseJson = (text: string): unknown => {
  if (!mayNotFit.test(text)) return JSON.parse(text)
  let isInString = false
  const quoted = text.replace(quotesAndNumbers, (token) => {
    if (token === '"') isInString = !isInString
    return isInString || token === '"' || fitsInNumber(token) ? token : `"${token}"`
  })
  return JSON.parse(quoted)
}
