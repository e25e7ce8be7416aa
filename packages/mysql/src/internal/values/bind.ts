// Gives each value the type in which the server will take it for what it is, given its place and the column beside it.
import type { Driver, Slot, Usage } from "@effect-fanout/core/internal"
import { Predicate } from "effect"
import { types } from "node:util"
import type { ColumnKind, Meaning } from "./catalog.js"
import { microsecondsOf, offsetOf, toWallClock, utc, type Zone } from "./dates.js"
import { toDecimal } from "./numbers.js"

/** A value that JavaScript has no type for. */
export class Typed {
  constructor(
    readonly type: "decimal" | "double" | "datetime" | "time" | "json",
    readonly text: string
  ) {}
}

/** A `number` is a safe integer, and an array is a list. */
export type Value = null | string | number | boolean | Date | Buffer | Typed | ReadonlyArray<Value>

export interface Zones {
  /** The one in which a Date is a DATETIME. */
  readonly driver: Zone
  /** The one in which the server takes and gives a TIMESTAMP. */
  readonly session: Zone
}

/**
 * The protocols agree on a value that stands alone beside a column. Anywhere else, MySQL gives a parameter a type that
 * it derives from the statement, so the value always goes the same way, however often its statement runs.
 */
export type Way = "either" | "text" | "prepared"

const numeral = /^-?\d{1,65}(\.\d{1,30})?$/
/** What the server reads as a number in full. */
const numeric = /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i
const numberOrTime = /^-?\d[\d .:TZ+-]*$/
const plainDate = /^[1-9]\d{3}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])( ([01]\d|2[0-3])(:[0-5]\d){2}(\.\d{1,6})?)?$/
const mayNotExist = /^\d+-(02-(29|3)|(0[469]|11)-31)/
const plainTime = /^-?[0-7]?\d?\d:[0-5]\d(:[0-5]\d(\.\d{1,6})?)?$/
const millisPerDay = 86_400_000
/** As text, bytes take twice their size. */
const manyBytes = 2 ** 14
/** No number column holds it. */
const equalToNothing = new Typed("double", "1.7976931348623155e308")

const anywhere: Slot = { role: "other", column: undefined }

const isJson = (value: object): boolean =>
  Array.isArray(value) ||
  [null, Object.prototype].includes(Object.getPrototypeOf(value)) ||
  (Predicate.hasProperty(value, "toJSON") && Predicate.isFunction(value.toJSON))

const isNumberKind = (kind: ColumnKind | undefined): boolean =>
  kind === "integer" || kind === "decimal" || kind === "float" || kind === "double"

const isDateKind = (kind: ColumnKind | undefined): boolean =>
  kind === "timestamp" || kind === "datetime" || kind === "date"

/** MySQL converts a parameter to the type of the column before it compares them, and a literal by other rules. */
const comparesAlike = (value: unknown, kind: ColumnKind | undefined): boolean => {
  if (isDateKind(kind)) return typeof value === "string" || types.isDate(value)
  return kind === "bit" ? typeof value !== "string" : kind !== "time" && kind !== "other"
}

const double = (value: number): Typed => new Typed("double", value.toExponential())

const exact = (digits: string): Value =>
  digits.length < 16 && !digits.includes(".") ? Number(digits) : new Typed("decimal", digits)

/** The values of one request. The constructor throws if one cannot be sent. */
export class Binding {
  readonly values: ReadonlyArray<Value>
  way: Way = "either"
  /** It has a list, which cannot be prepared. */
  hasList = false
  /** MariaDB's DELETE goes on where it takes text for a number, which other writes refuse. */
  private readonly onlyWarns: boolean

  constructor(
    private readonly request: Driver.Request,
    { names, slots }: Usage,
    readonly meaning: Meaning,
    private readonly zones: Zones,
    private readonly flavor: Driver.Flavor | undefined
  ) {
    const { params } = request
    this.onlyWarns = flavor === "mariadb" && request.facts.isRowChange && names.has("delete")
    if (params.length !== slots.length && params.length > 0) {
      throw new RangeError(`The statement has ${slots.length} placeholders, and ${params.length} values were given.`)
    }
    this.values = params.map((value, at) => this.bind(value, slots[at] as Slot, meaning.kinds[at]))
  }

  private needs(way: Way): void {
    if (this.way !== "prepared") this.way = way
  }

  private bind(value: unknown, slot: Slot, near: ColumnKind | undefined): Value {
    const { role } = slot
    const kind = role === "assigned" || role === "equated" || role === "ordered" ? near : undefined
    const standsAlone = role === "assigned" || role === "count" || (kind !== undefined && kind !== "json")
    const isAlike = role === "count" ? typeof value !== "object" : role === "assigned" || comparesAlike(value, kind)
    if (!standsAlone || !isAlike) this.needs("text")
    switch (typeof value) {
      case "string":
        return role === "assigned" ? value : this.string(value, slot, kind)
      case "number":
      case "bigint":
        return this.number(value, slot, kind)
      case "boolean":
        if (kind === "json" && role === "assigned") return String(value)
        return standsAlone ? this.number(Number(value), slot, kind) : value
      case "object":
        if (value === null) return null
        return types.isDate(value) ? this.date(value, slot, near) : this.object(value, slot, kind)
      default:
        throw new TypeError("A parameter must be null, a string, a number, a bigint, a boolean, a Date, bytes or JSON.")
    }
  }

  private string(value: string, slot: Slot, kind: ColumnKind | undefined): Value {
    const { role } = slot
    if (kind === "text" || role === "shown") return value
    // As strings, the server would compute and compare these as DOUBLE.
    const isOperand = role === "operand" || role === "division"
    const isNumberHere = role === "count" || isOperand || kind === "integer" || kind === "decimal"
    if (
      isNumberHere &&
      numeral.test(value) &&
      (!isOperand || this.meaning.meetsDecimal(slot) || !value.includes("."))
    ) {
      return this.exact(value, slot, kind)
    }
    // The server would take '5abc' for 5, and 'abc' for 0.
    if (role === "equated" && isNumberKind(kind) && !numeric.test(value)) return this.asText(equalToNothing)
    // MySQL finds no TIME in a list of parameters that are strings.
    if (role === "equated" && kind === "time" && plainTime.test(value)) {
      return new Typed("time", value.indexOf(":") === value.lastIndexOf(":") ? `${value}:00` : value)
    }
    // In text, MySQL refuses to compare a date with a string that it cannot read in full.
    const isOddDate = isDateKind(kind) && (!plainDate.test(value) || mayNotExist.test(value))
    if (isOddDate || kind === "json" || (kind === undefined && numberOrTime.test(value))) this.needs("prepared")
    else if (role === "count" || isNumberKind(kind)) this.needs("text")
    return value
  }

  private number(value: number | bigint, slot: Slot, kind: ColumnKind | undefined): Value {
    const { role } = slot
    // Beside a number, the server would compare text as a number, and take it for a position in an ENUM.
    const isTextHere = role === "assigned" ? kind === "text" || kind === "json" : role === "equated" && kind === "text"
    // The other side may be text, and most text equals the number 0.
    if (this.onlyWarns && role === "equated" && kind === undefined && Number(value) === 0) return "0"
    if (kind === "float" && role !== "assigned") return this.asText(double(Math.fround(Number(value))))
    if (typeof value === "bigint") return isTextHere ? String(value) : this.exact(String(value), slot, kind)
    // The quotient of two integers has only four decimals. MySQL gives that for a parameter too, and MariaDB does not.
    if (role === "division" && this.flavor === "mariadb" && !this.meaning.meetsDecimal(slot)) return double(value)
    if (Number.isSafeInteger(value)) {
      if (role === "count" && value < 0) this.needs("text")
      return isTextHere ? String(value) : value
    }
    const digits = toDecimal(value)
    if (isTextHere) return digits ?? String(value)
    // A DECIMAL makes the result one too, which is read as a string. Without another beside it, it stays a number.
    const staysDouble =
      role === "shown" || (kind === undefined && role !== "assigned" && !this.meaning.meetsDecimal(slot))
    return digits === undefined || staysDouble ? this.asText(double(value)) : this.exact(digits, slot, kind)
  }

  private exact(digits: string, { role }: Slot, kind: ColumnKind | undefined): Value {
    // MariaDB rounds a fraction that it looks up in an index of integers.
    const isNeverEqual = role === "equated" && kind === "integer" && /\.\d*[1-9]/.test(digits)
    const value = isNeverEqual ? equalToNothing : exact(digits)
    return typeof value === "number" && value >= 0 ? value : this.asText(value)
  }

  private asText(value: Value): Value {
    this.needs("text")
    return value
  }

  private date(value: Date, slot: Slot, near: ColumnKind | undefined): Value {
    const { driver } = this.zones
    const time = value.getTime()
    const zone = this.zoneOf(time, slot, near)
    if (!isDateKind(near)) this.needs("text")
    const isAsMysql2 =
      microsecondsOf(value) === 0 && (zone === driver || offsetOf(zone, time) === offsetOf(driver, time))
    return isAsMysql2 ? value : new Typed("datetime", toWallClock(value, zone))
  }

  private zoneOf(time: number, { role }: Slot, near: ColumnKind | undefined): Zone {
    const { driver, session } = this.zones
    const isTimestamp = near === undefined ? role !== "shown" && this.meaning.hasOnlyTimestamps : near === "timestamp"
    if (isTimestamp || role === "instant") return session
    // Drizzle reads every date as UTC. A DATE that it has not read itself still means the day that it is here.
    return this.request.datesAsText === true && (near !== "date" || time % millisPerDay === 0) ? utc : driver
  }

  private object(value: object, slot: Slot, kind: ColumnKind | undefined): Value {
    if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) {
      const bytes = ArrayBuffer.isView(value)
        ? Buffer.from(value.buffer, value.byteOffset, value.byteLength)
        : Buffer.from(value)
      // A BIT is read as bytes, and compared as a number.
      if (kind === "bit" && bytes.length <= 8)
        return this.exact(String(BigInt(`0x0${bytes.toString("hex")}`)), slot, kind)
      if (bytes.length > manyBytes) this.needs("prepared")
      return bytes
    }
    // As JSON, an array in `IN (?)` would match nothing. In `.unprepared`, the stock client makes a list of any.
    const isList = slot.role === "equated" ? kind !== "json" : !this.request.prepared && kind !== "json"
    if (Array.isArray(value) && isList) {
      this.hasList = true
      return value.map((item) => (Array.isArray(item) ? this.row(item) : this.bind(item, slot, kind)))
    }
    const json = isJson(value) ? JSON.stringify(value) : undefined
    if (json === undefined) return this.bind(undefined, slot, kind)
    if (slot.role === "assigned") return json
    this.needs("prepared")
    return new Typed("json", json)
  }

  private row(items: ReadonlyArray<unknown>): Value {
    return items.map((item) => this.bind(item, anywhere, undefined))
  }
}
