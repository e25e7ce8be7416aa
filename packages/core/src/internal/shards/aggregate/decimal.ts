// Sums and averages as the server writes them: with every trailing zero, which BigDecimal is free to drop.
import { BigDecimal } from "effect"

export type Decimal = BigDecimal.BigDecimal

export const parse = (text: string): Decimal | undefined =>
  /^-?\d+(\.\d+)?$/.test(text) ? BigDecimal.unsafeFromString(text) : undefined

export const format = ({ scale, value }: Decimal): string => {
  const digits = (value < 0n ? -value : value).toString().padStart(scale + 1, "0")
  return `${value < 0n ? "-" : ""}${scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`}`
}

export const add = (a: Decimal, b: Decimal): Decimal =>
  BigDecimal.scale(BigDecimal.sum(a, b), Math.max(a.scale, b.scale))

export const round = (decimal: Decimal, scale: number): Decimal =>
  BigDecimal.scale(
    decimal.scale > scale ? BigDecimal.round(decimal, { scale, mode: "half-from-zero" }) : decimal,
    scale
  )

/** A number in full, from the digits that were shown of it and all the digits after its point. */
export const withFraction = (shown: Decimal, fraction: Decimal): Decimal =>
  add(round(BigDecimal.subtract(shown, fraction), 0), fraction)

/**
 * The server divides to a multiple of nine places, drops the rest, and then rounds to the places that it shows. So when
 * it shows such a multiple, nothing is rounded.
 */
export const average = (total: Decimal, count: number, scale: number): Decimal => {
  const places = scale % 9 === 0 ? scale : scale + 1
  return round(BigDecimal.make(BigDecimal.scale(total, places).value / BigInt(count), places), scale)
}
