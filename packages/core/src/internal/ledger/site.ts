// Finds the ledger's table on a server, creates it if need be, and checks its form.
import { Effect } from "effect"
import type { SqlError } from "../../Errors.js"
import { checksum } from "../runtime/checksum.js"
import * as HostSql from "../host/sql.js"
import { changed, type Fault, sqlError } from "../outcome/errors.js"
import { meaning } from "../outcome/reasons.js"
import type { Ask, TextRow } from "../transaction/control.js"
import { identify, type Server } from "./home.js"
import { columns, createTable, ownId, quote, statements } from "./table.js"
import { randomHex } from "./transactionId.js"

export interface TableName {
  /** Unset for the connection's own. */
  readonly schema: string | undefined
  readonly name: string
}

export interface Site extends Server {
  readonly _tag: "Site"
  readonly schema: string
  /** Quoted, with its schema. */
  readonly table: string
  readonly lineage: string
  /** When `time` was read, by `BackgroundTasks.now`. */
  readonly seenAt: number
}

export const lineageOf = ([, , , , token = ""]: TextRow): string => checksum(token)

export const isDuplicate = (fault: Fault): boolean => fault._tag === "SqlError" && fault.errno === 1062

export const ledgerError = (text: string): SqlError => sqlError(meaning("other", { text }), {}, false)

const notSupported = 1235

/** Adds what to do to an error of one of the ledger's own statements. */
export const withAdvice = (table: string, fault: Fault): Fault => {
  const kind = fault._tag === "SqlError" ? HostSql.kindOf(fault) : undefined
  const start = `The ledger table ${table} cannot be used. ${fault.message}`
  if (kind === "accessDenied") {
    const advice = "Grant SELECT, INSERT, UPDATE and DELETE on it, and either grant CREATE or run Database.ledgerDdl()."
    return changed(fault, { message: `${start} ${advice}` })
  }
  if (fault._tag === "SqlError" && fault.errno === notSupported) {
    const advice = "The host must support LOCK IN SHARE MODE. On TiDB, turn tidb_enable_shared_lock_promotion on."
    return changed(fault, { message: `${start} ${advice}` })
  }
  if (kind === "unknownTable") return changed(fault, { message: `${start} The next try creates it.`, retryable: true })
  return kind === "unknownColumn"
    ? changed(fault, { message: `${start} Compare it with Database.ledgerDdl().` })
    : fault
}

const flawOf = (described: ReadonlyArray<TextRow>): string | undefined => {
  const engine = described[0]?.[3] ?? "none"
  // MariaDB still gives integers a display width.
  const found = described.map(
    ([name, type = "", key]) => `${name} ${type.replace(/int\(\d+\)/, "int")}${key === "PRI" ? " key" : ""}`
  )
  if (found.join(", ").toLowerCase() !== columns) {
    return "has other columns than a ledger. Name another table in the ledger option, or create it with Database.ledgerDdl()"
  }
  return engine === "InnoDB"
    ? undefined
    : `has the engine ${engine}. Alter it to InnoDB, so that it commits with your writes`
}

const checkTable = (ask: Ask, schema: string, name: string): Effect.Effect<void, Fault> =>
  Effect.gen(function* () {
    const describe = ask(statements.describe, [schema, name, schema, name])
    let { rows } = yield* describe
    if (rows.length === 0) ({ rows } = yield* Effect.zipRight(ask(createTable(quote(schema, name))), describe))
    const flaw = flawOf(rows)
    if (flaw !== undefined) return yield* Effect.fail(ledgerError(`The ledger table ${quote(schema, name)} ${flaw}`))
  })

const notAtomic =
  "The ledger cannot be used: Vitess commits each shard by itself, so its row would prove nothing of the other writes. " +
  'Set sessionVariables: { transaction_mode: "single" }, or turn the ledger off'

const checkAtomic = (ask: Ask, { version }: Server): Effect.Effect<void, Fault> =>
  /vitess|planetscale/i.test(version)
    ? Effect.flatMap(ask(statements.vitessMode), ({ rows }) =>
        /^(single|twopc)$/i.test(rows[0]?.[0] ?? "") ? Effect.void : Effect.fail(ledgerError(notAtomic))
      )
    : Effect.void

const readLineage = (ask: Ask, table: string): Effect.Effect<string, Fault> =>
  Effect.flatMap(ask(statements.read(table, [ownId])), ({ rows: [own] }) =>
    own !== undefined
      ? Effect.succeed(lineageOf(own))
      : ask(statements.insertOwn(table, randomHex())).pipe(
          // Another process was first, on this server or on another member of its group.
          Effect.catchIf(
            (fault) => isDuplicate(fault) || isDeadlock(fault),
            () => Effect.void
          ),
          Effect.flatMap(() => readLineage(ask, table))
        )
  )

export const isDeadlock = (fault: Fault): boolean => fault._tag === "SqlError" && HostSql.kindOf(fault) === "deadlock"

/** It runs outside any transaction. */
export const findSite = (ask: Ask, named: TableName, now: () => number): Effect.Effect<Site, Fault> =>
  Effect.flatMap(
    Effect.tap(identify(ask), (server) => checkAtomic(ask, server)),
    (server) => {
      const seenAt = now()
      const schema = named.schema ?? server.schema
      if (schema === undefined) {
        const text =
          'The ledger has no schema to live in. Connect to a database, or set ledger: { table: "schema.name" }'
        return Effect.fail(ledgerError(text))
      }
      const table = quote(schema, named.name)
      return Effect.mapBoth(Effect.zipRight(checkTable(ask, schema, named.name), readLineage(ask, table)), {
        onFailure: (fault) => withAdvice(table, fault),
        onSuccess: (lineage): Site => ({ ...server, _tag: "Site", schema, table, lineage, seenAt })
      })
    }
  )
