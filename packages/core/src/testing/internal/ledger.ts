// The ledger's tables, with InnoDB's locking: whoever needs a row that is not yet committed waits for its transaction.
import { Function } from "effect"
import { columns, ownId, quote } from "../../internal/ledger/table.js"
import { errnos } from "./failures.js"
import type { LedgerOperation } from "./ledgerSql.js"
import type { Statement } from "./record.js"
import type { Behavior } from "./script.js"
import type { Cancel, Timeline } from "./timeline.js"

/** As much of a session, and of its thread, as the tables need. */
interface Session {
  readonly schema: string | undefined
  readonly inTransaction: boolean
}

interface Thread {
  readonly session: Session
  readonly term: number
  readonly server: { readonly name: string; readonly time: Timeline }
}

interface Row {
  readonly applied: number
  readonly at: number
  readonly fingerprint?: string | undefined
  readonly result?: string | undefined
}

interface Table {
  readonly rows: Map<string, Row>
  /** The rows that an open transaction has written, each with what a rollback restores. */
  readonly locks: Map<string, { readonly owner: Session; readonly before: Row | undefined }>
}

type Result = Pick<Behavior, "affectedRows" | "error" | "rows">

/** InnoDB's default, in milliseconds. */
const lockWaitTimeout = 50_000
/** TestClock starts at 0, which the ledger takes for a time that has been pruned. */
const clockAhead = 1000

const described = columns.split(", ").map((column) => {
  const [name, type, key] = column.split(" ")
  return [name, type, key === undefined ? "" : "PRI", "InnoDB"]
})

const idsLockedBy = (operation: LedgerOperation): ReadonlyArray<string> =>
  "ids" in operation ? operation.ids : "id" in operation ? [operation.id] : []

export class LedgerTables {
  private readonly tables = new Map<string, Table>()
  private readonly waiting = new Set<() => void>()

  /** Servers that share the tables of a named `group` are like the members of Group Replication. */
  constructor(private readonly group?: string) {}

  /** Calls `done` once no other transaction is in the way, which may be at once. */
  run(operation: LedgerOperation, statement: Statement, thread: Thread, done: (result: Result) => void): Cancel {
    const { session } = thread
    const { time } = thread.server
    const locks = "table" in operation ? this.tables.get(operation.table)?.locks : undefined
    const isFree = () => idsLockedBy(operation).every((id) => (locks?.get(id)?.owner ?? session) === session)
    if (isFree()) {
      done(this.apply(operation, statement, thread))
      return Function.constVoid
    }
    const stop = () => {
      this.waiting.delete(wake)
      cancelTimeout()
    }
    const wake = () =>
      time.soon(() => {
        if (!this.waiting.has(wake) || !isFree()) return
        stop()
        done(this.apply(operation, statement, thread))
      })
    const cancelTimeout = time.after(lockWaitTimeout, () => {
      stop()
      done({ error: errnos.lockWaitTimeout })
    })
    this.waiting.add(wake)
    return stop
  }

  /** The session's transaction has committed or rolled back. */
  end(session: Session, committed: boolean): void {
    for (const { locks, rows } of this.tables.values()) {
      for (const [id, { before, owner }] of locks) {
        if (owner !== session) continue
        locks.delete(id)
        if (committed) continue
        if (before === undefined) rows.delete(id)
        else rows.set(id, before)
      }
    }
    for (const wake of this.waiting) wake()
  }

  private apply(operation: LedgerOperation, { params }: Statement, { server, session, term }: Thread): Result {
    const now = Math.floor(server.time.now()) + clockAhead
    switch (operation._tag) {
      case "place":
        return { rows: [[session.schema, now, server.name, `term ${term}`]] }
      case "identity":
        return { rows: this.group === undefined ? [] : [["group_replication_group_name", this.group]] }
      case "describe":
        return { rows: this.tables.has(quote(String(params[0]), String(params[1]))) ? described : [] }
      case "create":
        if (!this.tables.has(operation.table)) this.tables.set(operation.table, { rows: new Map(), locks: new Map() })
        return {}
      default: {
        const table = this.tables.get(operation.table)
        return table === undefined ? { error: errnos.unknownTable } : onRows(operation, table, session, now)
      }
    }
  }
}

const onRows = (
  operation: Exclude<LedgerOperation, { _tag: "place" | "identity" | "describe" | "create" }>,
  { locks, rows }: Table,
  session: Session,
  now: number
): Result => {
  const write = (id: string, row: Row): Result => {
    if (session.inTransaction && !locks.has(id)) locks.set(id, { owner: session, before: rows.get(id) })
    rows.set(id, row)
    return { affectedRows: 1 }
  }
  const update = (id: string, change: (row: Row) => Partial<Row>): Result => {
    const row = rows.get(id)
    return row === undefined ? {} : write(id, { ...row, ...change(row) })
  }
  switch (operation._tag) {
    case "insert": {
      const { applied, at, fingerprint, id, result } = operation
      return rows.has(id) ? { error: errnos.duplicate } : write(id, { applied, at: at(now), fingerprint, result })
    }
    case "store":
      return update(operation.id, () => ({ applied: 1, at: now, result: operation.result }))
    case "advanceHorizon":
      return update(ownId, ({ at }) => ({ at: Math.max(at, operation.time) }))
    case "read":
      return {
        rows: operation.ids.flatMap((id) => {
          const row = rows.get(id)
          return row === undefined ? [] : [[id, row.applied, row.at, row.fingerprint, row.result]]
        })
      }
    case "expired": {
      const old = [...rows].filter(([id, { at }]) => at < now - operation.keep && id !== ownId && !locks.has(id))
      const oldestFirst = old.map(([id, { at }]) => [id, at] as const).sort((a, b) => a[1] - b[1])
      return { rows: oldestFirst.slice(0, operation.count) }
    }
    case "remove": {
      const gone = operation.ids.filter((id) => (rows.get(id)?.at ?? Infinity) <= operation.time)
      for (const id of gone) rows.delete(id)
      return { affectedRows: gone.length }
    }
  }
}
