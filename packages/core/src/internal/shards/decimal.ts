// Sums and averages as the server writes them: exact, and with every trailing zero.
import { BigDecimal } from "effect"

/** How many more decimal places an average has than its values. It is the servers' default. */
const averagePlaces = 4

const format = ({ scale, value }: BigDecimal.BigDecimal): string => {
  const digits = (value < 0n ? -value : value).toString().padStart(scale + 1, "0")
  return `${value < 0n ? "-" : ""}${scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`}`
}

const total = (parts: ReadonlyArray<string>): BigDecimal.BigDecimal => {
  const terms = parts.map((part) => BigDecimal.unsafeFromString(part))
  const scale = terms.reduce((most, term) => Math.max(most, term.scale), 0)
  return BigDecimal.scale(BigDecimal.sumAll(terms), scale)
}

export const sum = (parts: ReadonlyArray<string>): string => format(total(parts))

/** Rounds half away from zero. `BigDecimal.divide` would round once before that, to 100 digits. */
export const average = (parts: ReadonlyArray<string>, count: number): string => {
  const { scale, value } = total(parts)
  const divisor = BigInt(count)
  const doubled = 2n * value * 10n ** BigInt(averagePlaces) + (value < 0n ? -divisor : divisor)
  return format(BigDecimal.make(doubled / (2n * divisor), scale + averagePlaces))
}
