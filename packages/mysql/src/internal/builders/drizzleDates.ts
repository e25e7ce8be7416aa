// Drizzle makes its Dates itself, and writes them with toISOString, which both drop the microseconds.
import { microsecondsOf, withMicroseconds } from "../values/dates.js"

let isWriting = false

/** While `compile` runs, a Date that Drizzle has read writes all its digits. */
export const writingMicroseconds = <A>(compile: () => A): A => {
  const before = isWriting
  isWriting = true
  try {
    return compile()
  } finally {
    isWriting = before
  }
}

function toISOString(this: Date): string {
  const text = Date.prototype.toISOString.call(this)
  return isWriting ? `${text.slice(0, -1)}${String(microsecondsOf(this)).padStart(3, "0")}Z` : text
}

const toMilliseconds = "2000-01-01 00:00:00.000".length

/** Adds them to the Dates of a mapped row. `nameAt` gives the path of the field that a value went to. */
export const keepMicroseconds = (
  row: unknown,
  values: ReadonlyArray<unknown>,
  nameAt: (at: number) => string | undefined
): unknown => {
  values.forEach((text, at) => {
    if (typeof text !== "string" || text.length <= toMilliseconds || text[toMilliseconds - 4] !== ".") return
    const date = nameAt(at)
      ?.split(".")
      .reduce((holder, key): unknown => Reflect.get(Object(holder), key), row)
    const rest = Number(text.slice(toMilliseconds).padEnd(3, "0"))
    if (date instanceof Date && rest > 0)
      Object.defineProperty(withMicroseconds(date, rest), "toISOString", { value: toISOString })
  })
  return row
}
