import { Predicate } from "effect"
import { types } from "node:util"

const isJson = (value: object): boolean =>
  Array.isArray(value) ||
  [null, Object.prototype].includes(Object.getPrototypeOf(value)) ||
  (Predicate.hasProperty(value, "toJSON") && Predicate.isFunction(value.toJSON))

/**
 * Gives a value the meaning in the text protocol that it has when bound, or throws. Left to itself, mysql2 would write
 * an array as a list, an object as assignments, and whatever `toSqlString` returns as SQL.
 */
export const forText = (value: unknown): unknown => {
  switch (typeof value) {
    case "string":
    case "number":
    case "bigint":
    case "boolean":
      return value
    case "object": {
      if (value === null || types.isDate(value)) return value
      if (ArrayBuffer.isView(value)) return Buffer.from(value.buffer, value.byteOffset, value.byteLength)
      if (types.isAnyArrayBuffer(value)) return Buffer.from(value)
      const json = isJson(value) ? JSON.stringify(value) : undefined
      if (json !== undefined) return json
    }
  }
  throw new TypeError("A parameter must be null, a string, a number, a bigint, a boolean, a Date, bytes or JSON.")
}

/** In `.unprepared` and `.stream` the stock client writes an array as a list. As JSON it would silently match nothing. */
export const forUnprepared = (value: unknown): unknown =>
  Array.isArray(value) ? value.map(forUnprepared) : forText(value)
