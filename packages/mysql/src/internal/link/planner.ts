// Decides how each statement travels on one connection: in which time zone, with which values, and by which protocol.
import { type Driver, type TableName, type Usage, usageOf } from "@effect-fanout/core/internal"
import { Binding, type Zones } from "../values/bind.js"
import { Catalog, type Meaning, type TableColumns } from "../values/catalog.js"
import { driverZoneOf, isOffset, mayRepeat, offsetOf, utc, type Zone, zoneAt } from "../values/dates.js"
import { toParameter, toText } from "../values/literal.js"
import { type HomeZone, isSameZone, zoneOfSetting } from "../values/sessionZone.js"
import type { Result } from "../wire/result.js"
import { statusFlags } from "../wire/resultEnds.js"
import type { Wire } from "../wire/wire.js"
import type { Doubt, Outgoing } from "./exchange.js"

/** What the links to one host have learnt about statements. */
export class Experience {
  readonly catalog: Catalog = new Catalog()
  /** Reads that have given a FLOAT as text, though their tables were not known to have one. */
  readonly rounded: WeakSet<Usage> = new WeakSet()
  /** Reads that have had warnings. */
  readonly warning: WeakSet<Usage> = new WeakSet()
  private readonly recent = new Set<string>()
  private readonly likeDriver = new Map<Zone, boolean>()

  constructor(private readonly limit: number) {}

  isSameZone(driver: Zone, session: Zone): boolean {
    if (!this.likeDriver.has(session)) this.likeDriver.set(session, isSameZone(driver, session))
    return this.likeDriver.get(session) === true
  }

  /** Whether it has run so recently that a prepared statement would still be there the next time. */
  recurs(key: string): boolean {
    if (this.recent.has(key)) return true
    if (this.recent.size >= this.limit) this.recent.clear()
    this.recent.add(key)
    return false
  }
}

export interface Options {
  readonly experience: Experience
  /** When a statement that can go either way is prepared. */
  readonly prepares: "never" | "whenRepeated" | "atOnce"
  readonly homeZone: HomeZone
  readonly ansiQuotes: boolean
  readonly schema: string | undefined
}

/** A statement as it is sent. Without `parameters` it goes as text. */
export interface Plan {
  readonly sql: string
  readonly parameters?: ReadonlyArray<unknown>
}

const noSuchTable = 1146
const maxPlaceholders = 65_535
/** Preparing a longer text costs more than it saves, since the server answers with a packet for each placeholder. */
const longestPrepared = 2048
const noMeaning: Meaning = {
  schema: undefined,
  kinds: [],
  meetsDecimal: () => true,
  hasOnlyTimestamps: false,
  givesTimestamp: false,
  mayBeRounded: false
}

const givesRows = ({ facts }: Driver.Request): boolean => facts.looksLikeRead || facts.returnsChangedRows

/** Whether the types of its columns can matter. */
const meetsColumns = (request: Driver.Request): boolean =>
  givesRows(request) || (request.params.length > 0 && (request.facts.isRowChange || request.facts.parts !== undefined))

const isAscii = (value: unknown): boolean => typeof value !== "string" || Buffer.byteLength(value) === value.length

export class Planner {
  schema: string | undefined
  zones: Zones
  /** As it was set. In `zones` it is the driver's, if no TIMESTAMP could tell them apart. */
  private sessionZone: Zone = utc
  /** The user has set the session's zone, or the server has refused ours. */
  private isZoneFixed = false
  /** Reads that must run at an offset, for their TIMESTAMPs to be unambiguous. */
  private readonly atOffset = new WeakSet<Driver.Request>()
  /** It has been in NO_BACKSLASH_ESCAPES. After a routine that sets `sql_mode`, the server's flag for that is wrong. */
  private mayKeepBackslashes = false
  private catalog: Catalog
  readonly #wire: Wire

  constructor(
    wire: Wire,
    private readonly options: Options
  ) {
    this.#wire = wire
    this.catalog = options.experience.catalog
    this.schema = options.schema
    this.zones = this.zonesFor(options.homeZone.zone)
  }

  get canPrepare(): boolean {
    return this.options.prepares !== "never"
  }

  reset(): void {
    const { experience, homeZone, schema } = this.options
    Object.assign(this, { catalog: experience.catalog, schema, isZoneFixed: false })
    this.zones = this.zonesFor(homeZone.zone)
  }

  usageOf({ facts, sql }: Driver.Request): Usage {
    return usageOf(sql, facts, { ansiQuotes: this.options.ansiQuotes, noBackslashEscapes: this.noBackslashEscapes })
  }

  /** The tables to ask the server about before these are planned. */
  unknownTables(statements: ReadonlyArray<Outgoing>): ReadonlyArray<TableName> {
    this.catalog.expire()
    const unknown: Array<TableName> = []
    for (const { request } of statements) {
      // Without values, it is only to find what must be prepared.
      if (!meetsColumns(request) || (request.params.length === 0 && !this.canPrepare)) continue
      for (const table of this.catalog.unknownTables(this.usageOf(request), this.schema)) {
        if (!unknown.some(({ name, schema }) => name === table.name && schema === table.schema)) unknown.push(table)
      }
    }
    return unknown
  }

  learn(table: TableName, columns: TableColumns): void {
    this.catalog.learn(table, this.schema, columns)
  }

  /** A table is not as it was thought to be. */
  forgetTables(): void {
    this.catalog.clear()
  }

  /** The zone that the session should be in for it, or `undefined` if any will do. */
  private zoneFor(request: Driver.Request): Zone | undefined {
    const { datesAsText, facts, params } = request
    if (
      this.isZoneFixed ||
      facts.readsLastResult ||
      !(facts.looksLikeRead || facts.isRowChange || facts.runsOthers || facts.parts)
    ) {
      return undefined
    }
    // Drizzle takes every date to be in UTC.
    if (datesAsText === true) return utc
    const { isKept, zone } = this.options.homeZone
    if (!isKept) return zoneAt(offsetOf(this.zones.driver, Date.now()))
    // Only an offset tells apart the two instants that share a wall-clock time when the clocks go back.
    if (isOffset(zone)) return zone
    if (this.atOffset.has(request)) return zoneAt(offsetOf(zone, Date.now()))
    const at = params.findIndex((value) => value instanceof Date && mayRepeat(zone, value.getTime()))
    const isInstant = at >= 0 && this.meaningOf(request, this.usageOf(request)).kinds[at] === "timestamp"
    return isInstant ? zoneAt(offsetOf(zone, (params[at] as Date).getTime())) : zone
  }

  /** Where the session must go for the first of these that cares, and the value of `time_zone` that takes it there. */
  zoneChangeFor(statements: ReadonlyArray<Outgoing>): { readonly zone: Zone; readonly setting: string } | undefined {
    const { homeZone } = this.options
    for (const { request, sink } of statements) {
      // Rows that are handed over as they arrive cannot be read a second time.
      if (sink !== undefined && this.gainsFromOffset(request)) this.atOffset.add(request)
      const zone = this.zoneFor(request)
      if (zone === this.sessionZone) break
      if (zone !== undefined) return { zone, setting: zone === homeZone.zone ? homeZone.setting : zone }
    }
    return undefined
  }

  /** Whether these rows may have a TIMESTAMP of the hour that repeats. If so, the read is exact when it is sent again. */
  readonly isAmbiguous = (request: Driver.Request, rows: ReadonlyArray<object>): boolean => {
    const zone = this.sessionZone
    if (isOffset(zone) || !this.gainsFromOffset(request)) return false
    const repeats = (value: unknown) => value instanceof Date && mayRepeat(zone, value.getTime())
    if (!rows.some((row) => Object.values(row).some(repeats))) return false
    this.atOffset.add(request)
    return true
  }

  /** Whether it reads TIMESTAMPs in a zone whose clocks change, and would find the same rows in any other. */
  private gainsFromOffset(request: Driver.Request): boolean {
    if (isOffset(this.options.homeZone.zone) || this.isZoneFixed || !request.facts.isPureSelect) return false
    const usage = this.usageOf(request)
    const { givesTimestamp, kinds } = this.meaningOf(request, usage)
    const isWallClock = (value: unknown, at: number) => kinds[at] === "timestamp" && !(value instanceof Date)
    return givesTimestamp && usage.ignoresTimeZone && !request.params.some(isWallClock)
  }

  /** `undefined` if the server has refused the change. */
  zoneChanged(zone: Zone | undefined): void {
    if (zone === undefined) this.isZoneFixed = true
    else this.zones = this.zonesFor(zone)
  }

  /** Takes note of what a statement has changed. */
  note(request: Driver.Request, reply: Result | Driver.Failure): void {
    if (reply._tag === "Result") {
      this.schema = reply.schema ?? this.schema
      if (reply.timeZone !== undefined) {
        this.isZoneFixed = true
        this.zones = this.zonesFor(zoneOfSetting(reply.timeZone) ?? this.options.homeZone.zone)
      }
    }
    if (reply._tag === "Failure" && reply.errno === noSuchTable) this.catalog.clear()
    if (!request.facts.mayCommit) return
    const { defines } = this.usageOf(request)
    // A temporary table hides another of its name from this session alone.
    if (defines === "temporaryTable") this.catalog = new Catalog()
    else if (defines === "table" || request.facts.mentionsDdl) {
      this.catalog.clear()
      this.options.experience.catalog.clear()
    }
  }

  /** It throws if a value cannot be sent. A stream's many rows are cheaper to decode when it is prepared. */
  plan({ request, sink }: Outgoing, force?: "text" | "prepared"): Plan {
    const usage = this.usageOf(request)
    const binding = this.bind(request, usage)
    const way = force ?? this.wayOf(request, usage, binding)
    const prepares = way === "either" ? sink !== undefined || this.gainsFromPreparing(request) : way === "prepared"
    if (prepares && this.isPreparable(request, binding)) {
      const kinds = binding.way === "either" ? binding.meaning.kinds : []
      return { sql: usage.text, parameters: binding.values.map((value, at) => toParameter(value, kinds[at])) }
    }
    return { sql: this.write(usage, binding) }
  }

  /** The request as text, or `undefined` if it would then not do exactly what it does by itself. */
  toText(request: Driver.Request): string | undefined {
    if ((this.zoneFor(request) ?? this.sessionZone) !== this.sessionZone) return undefined
    try {
      const usage = this.usageOf(request)
      const binding = this.bind(request, usage)
      const mustPrepare = this.wayOf(request, usage, binding) === "prepared" && this.isPreparable(request, binding)
      return mustPrepare ? undefined : this.write(usage, binding)
    } catch {
      return undefined
    }
  }

  /** Only the last statement of a text can be asked for its warnings. */
  mayWarn(request: Driver.Request): boolean {
    if (!request.facts.looksLikeRead) return false
    const usage = this.usageOf(request)
    return usage.mayBeCut || this.options.experience.warning.has(usage)
  }

  /** Takes note of why a read's rows were in doubt. Gives whether they were rounded, and will not be the next time. */
  noteDoubt(request: Driver.Request, doubt: Doubt): boolean {
    const { rounded, warning } = this.options.experience
    const usage = this.usageOf(request)
    const isNews = doubt === "isRounded" && this.canPrepare && !rounded.has(usage)
    ;(doubt === "isRounded" ? rounded : warning).add(usage)
    return isNews
  }

  private zonesFor(session: Zone): Zones {
    const driver = driverZoneOf(this.#wire.connection.config.timezone)
    this.sessionZone = session
    return { driver, session: this.options.experience.isSameZone(driver, session) ? driver : session }
  }

  private get noBackslashEscapes(): boolean {
    const { connection, status } = this.#wire
    return (status & statusFlags.noBackslashEscapes) !== 0 || connection.config.noBackslashEscapes === true
  }

  private meaningOf(request: Driver.Request, usage: Usage): Meaning {
    return meetsColumns(request) ? this.catalog.meaningOf(usage, this.schema) : noMeaning
  }

  private bind(request: Driver.Request, usage: Usage): Binding {
    this.mayKeepBackslashes ||= this.noBackslashEscapes
    return new Binding(request, usage, this.meaningOf(request, usage), this.zones, this.#wire.flavor)
  }

  private write(usage: Usage, { values }: Binding): string {
    if (values.length === 0) return usage.text
    return toText(usage, values, { mayKeepBackslashes: this.mayKeepBackslashes, zone: this.zones.driver })
  }

  private wayOf(request: Driver.Request, usage: Usage, binding: Binding): Binding["way"] {
    const { facts, params, prepared } = request
    const isRounded =
      givesRows(request) &&
      facts.parts === undefined &&
      (binding.meaning.mayBeRounded || this.options.experience.rounded.has(usage))
    if (isRounded) return "prepared"
    if (!prepared) return "text"
    // Several statements are refused when prepared, and a procedure's columns are not known.
    if (facts.parts !== undefined || facts.runsOthers || usage.namesColumnByValue || usage.hasConditionalValue)
      return "prepared"
    // Another character set cannot hold every character, and another SQL mode would move the placeholders.
    const isFragile = (!this.#wire.speaksUtf8 && !params.every(isAscii)) || (usage.dependsOnQuotes && params.length > 0)
    if (isFragile) return "prepared"
    // Only a read or a change of rows can surely be prepared, and gains from it.
    return (usage.selects + usage.tables.length > 0 && meetsColumns(request)) || binding.way === "prepared"
      ? binding.way
      : "text"
  }

  private isPreparable({ params }: Driver.Request, { hasList }: Binding): boolean {
    return this.canPrepare && !hasList && params.length <= maxPlaceholders
  }

  private gainsFromPreparing({ sql }: Driver.Request): boolean {
    const { experience, prepares, schema } = this.options
    if (sql.length > longestPrepared) return false
    return prepares === "atOnce" || experience.recurs(this.schema === schema ? sql : `${this.schema}\0${sql}`)
  }
}
