// Refuses the values that MySQL would silently misread.
import { BigDecimal, Effect, Option, Redacted } from "effect"
import type { Rejected } from "../../Errors.js"
import { invalid } from "../outcome/errors.js"

/** mysql2 would send the JSON that these print as, which for every Redacted is the same `"<redacted>"`. */
const wrapper = (value: unknown): string | undefined => {
  if (Redacted.isRedacted(value)) return "a Redacted: pass Redacted.value of it"
  if (Option.isOption(value)) return "an Option: pass Option.getOrNull of it"
  if (BigDecimal.isBigDecimal(value)) return "a BigDecimal: pass BigDecimal.format of it"
  // A tagged error is an Effect too, and may be meant as JSON.
  return Effect.isEffect(value) && !(value instanceof Error) ? "an Effect: run it, and pass its result" : undefined
}

const flaw = (value: unknown, arrays: boolean): string | undefined => {
  switch (typeof value) {
    case "undefined":
      return "undefined: pass null for NULL"
    case "number":
      return Number.isFinite(value) ? undefined : `${value}, which MySQL has no number for`
    case "function":
    case "symbol":
      return `a ${typeof value}`
    case "object":
      if (value instanceof Date) return Number.isNaN(value.getTime()) ? "an invalid Date" : undefined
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

/** `arrays` lets them through, as the stock client does. */
export const checkValues = (params: ReadonlyArray<unknown>, arrays: boolean): Rejected | undefined => {
  for (let index = 0; index < params.length; index++) {
    const found = flaw(params[index], arrays)
    if (found !== undefined) return invalid(`Value ${index + 1} of the statement is ${found}.`)
  }
  return undefined
}
