// Converts or refuses the values that MySQL would silently misread.
import { BigDecimal, Chunk, DateTime, Duration, Effect, Either, HashMap, HashSet, Option, Redacted } from "effect"
import type { Rejected } from "../../Errors.js"
import { invalid } from "../outcome/errors.js"

/** mysql2 would send the JSON that these print as: `"<redacted>"` for every Redacted, and `{}` for every Map. */
const wrapper = (value: object): string | undefined => {
  if (Redacted.isRedacted(value)) return "a Redacted: pass Redacted.value of it"
  if (Option.isOption(value)) return "an Option: pass Option.getOrNull of it"
  if (BigDecimal.isBigDecimal(value)) return "a BigDecimal: pass BigDecimal.format of it"
  if (Duration.isDuration(value)) return "a Duration: pass a number, such as Duration.toMillis of it"
  if (Either.isEither(value)) return "the result of a computation: pass the value in it"
  if (value instanceof Promise) return "a Promise: pass what it resolves to"
  if (value instanceof ArrayBuffer) return "an ArrayBuffer: pass a Uint8Array of it"
  const collection = Chunk.isChunk(value) || HashSet.isHashSet(value) || HashMap.isHashMap(value)
  if (collection || value instanceof Set || value instanceof Map) {
    return "a collection: use sql.in of an array for a list, or JSON.stringify of plain data for a JSON value"
  }
  // A tagged error is an Effect too, and may be meant as JSON.
  return Effect.isEffect(value) && !(value instanceof Error) ? "an Effect: run it, and pass its result" : undefined
}

const dateFlaw = (date: Date): string | undefined => {
  const year = date.getUTCFullYear()
  if (Number.isNaN(year)) return "an invalid Date"
  return year < 0 || year > 9999 ? `a date in the year ${year}, outside the years 0 to 9999 that MySQL has` : undefined
}

const flaw = (value: unknown, arrays: boolean): string | undefined => {
  switch (typeof value) {
    case "undefined":
      return "undefined: pass null for NULL"
    case "number":
      return Number.isFinite(value) ? undefined : `${value}, which MySQL has no number for`
    case "string":
      // UTF-8 has no bytes for a lone surrogate, so U+FFFD would be sent in its place.
      return value.isWellFormed()
        ? undefined
        : "text with half of a character, as after a slice: pass its toWellFormed()"
    case "function":
    case "symbol":
      return `a ${typeof value}`
    case "object":
      if (value === null) return undefined
      if (value instanceof Date) return dateFlaw(value)
      if (!Array.isArray(value)) return wrapper(value)
      if (!arrays) return "an array: use sql.in for a list, or JSON.stringify for a JSON value"
      // The text protocol expands an array into a list.
      for (const item of value) {
        const found = flaw(item, arrays)
        if (found !== undefined) return `an array that holds ${found}`
      }
      return undefined
    default:
      return undefined
  }
}

const holdsDateTime = (value: unknown): boolean =>
  typeof value === "object" && (DateTime.isDateTime(value) || (Array.isArray(value) && value.some(holdsDateTime)))

const withDates = (value: unknown): unknown =>
  DateTime.isDateTime(value) ? DateTime.toDateUtc(value) : Array.isArray(value) ? value.map(withDates) : value

/** The values as the driver should get them. `arrays` lets those through, as the stock client does. */
export const bindValues = (given: ReadonlyArray<unknown>, arrays: boolean): ReadonlyArray<unknown> | Rejected => {
  const params = given.some(holdsDateTime) ? given.map(withDates) : given
  for (let index = 0; index < params.length; index++) {
    const found = flaw(params[index], arrays)
    if (found !== undefined) return invalid(`Value ${index + 1} of the statement is ${found}.`)
  }
  return params
}
