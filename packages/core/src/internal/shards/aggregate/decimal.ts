// Sums and averages as the server writes them: exact, and with every trailing zero.

/** `units` × 10^−`scale`. Effect's BigDecimal would do, but a million groups take it several times as long. */
export interface Decimal {
  readonly units: bigint
  readonly scale: number
}

export const parse = (text: string): Decimal | undefined => {
  if (!/^-?\d+(\.\d+)?$/.test(text)) return undefined
  const point = text.indexOf(".")
  return point < 0
    ? { units: BigInt(text), scale: 0 }
    : { units: BigInt(text.slice(0, point) + text.slice(point + 1)), scale: text.length - point - 1 }
}

export const format = ({ scale, units }: Decimal): string => {
  const digits = (units < 0n ? -units : units).toString().padStart(scale + 1, "0")
  return `${units < 0n ? "-" : ""}${scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`}`
}

const power = (exponent: number): bigint => 10n ** BigInt(exponent)

const unitsAt = ({ scale, units }: Decimal, finer: number): bigint =>
  finer === scale ? units : units * power(finer - scale)

export const add = (a: Decimal, b: Decimal): Decimal => {
  const scale = Math.max(a.scale, b.scale)
  return { units: unitsAt(a, scale) + unitsAt(b, scale), scale }
}

export const compare = (a: Decimal, b: Decimal): number => {
  const scale = Math.max(a.scale, b.scale)
  const [x, y] = [unitsAt(a, scale), unitsAt(b, scale)]
  return x < y ? -1 : x > y ? 1 : 0
}

/** Rounds half away from zero. */
const quotient = (dividend: bigint, divisor: bigint): bigint =>
  (2n * dividend + (dividend < 0n ? -divisor : divisor)) / (2n * divisor)

export const round = ({ scale, units }: Decimal, coarser: number): Decimal => ({
  units: coarser >= scale ? unitsAt({ scale, units }, coarser) : quotient(units, power(scale - coarser)),
  scale: coarser
})

/** A number in full, from the digits that were shown of it and all the digits after its point. */
export const withFraction = (shown: Decimal, fraction: Decimal): Decimal =>
  add(round(add(shown, { ...fraction, units: -fraction.units }), 0), fraction)

/**
 * The server divides to a multiple of nine places, drops the rest, and then rounds to the places that it shows. So when
 * it shows such a multiple, nothing is rounded.
 */
export const average = (total: Decimal, count: number, scale: number): Decimal => {
  const dividend = total.units * power(scale)
  const divisor = BigInt(count) * power(total.scale)
  return { units: scale % 9 === 0 ? dividend / divisor : quotient(dividend, divisor), scale }
}
