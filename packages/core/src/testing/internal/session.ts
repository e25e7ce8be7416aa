import type { Effects, GtidRange } from "../../internal/driver/driver.js"
import { errnos } from "./failures.js"
import type { Live, Statement } from "./record.js"
import type { Shared } from "./shared.js"
import { locksRows, type Meaning, writes } from "./sql.js"

interface Transaction {
  readonly id: number
  readonly readOnly: boolean
  readonly isolation: string | undefined
  readonly writes: Array<Live<Statement>>
  /** Each with the number of writes that came before it. */
  readonly savepoints: Array<{ readonly name: string; readonly writes: number }>
}

const commitsFirst = ({ kind }: Meaning): boolean => kind === "ddl" || kind === "begin"

/** The state of one connection, and the only place that decides whether a write is applied. */
export class Session {
  readonly variables = new Map<string, unknown>()
  autocommit = true
  schema: string | undefined
  /** What the statement that is running has committed. */
  gtids: ReadonlyArray<GtidRange> | undefined
  /** Whether its latest transaction has changed a table that cannot roll back. */
  keptWrites = false
  private transaction: Transaction | undefined
  private nextIsolation: string | undefined

  constructor(private readonly server: Shared) {
    this.schema = server.schema
  }

  get inTransaction(): boolean {
    return this.transaction !== undefined
  }

  /** What a real server's trackers would report. */
  get effects(): Effects {
    return {
      ...(this.variables.size > 0 && { changedSession: true }),
      ...(this.inTransaction && this.keptWrites && { wrote: "forGood" })
    }
  }

  /** What happens as a statement starts. Gives the errno that refuses it, if any. */
  admit(statement: Live<Statement>, meaning: Meaning): number | undefined {
    if (writes(meaning) && this.transaction?.readOnly === true) return errnos.readOnlyTransaction
    this.gtids = undefined
    if (commitsFirst(meaning)) return undefined
    if ((meaning.kind === "read" || meaning.kind === "write") && !this.inTransaction) {
      if (this.autocommit) this.nextIsolation = undefined
      else this.begin(statement, false)
    }
    this.stamp(statement)
    if (meaning.kind !== "rollbackTo" && meaning.kind !== "release") return undefined
    return this.savepoint(meaning.name) < 0 ? errnos.noSuchSavepoint : undefined
  }

  /** Whether a read-only server refuses it. A commit that it refuses rolls back. */
  refusedAsReadOnly({ sql }: Statement, meaning: Meaning): boolean {
    if (writes(meaning) || (meaning.kind === "read" && locksRows(sql))) return true
    if (meaning.kind === "ledger") return meaning.changes
    const commits = meaning.kind === "commit" || meaning.kind === "begin"
    if (!commits || (this.transaction?.writes.length ?? 0) === 0) return false
    this.end("no")
    return true
  }

  /** It comes before the statement's own work, so it stands even if that fails. */
  commitImplicitly(meaning: Meaning): void {
    if (commitsFirst(meaning)) this.end("yes")
  }

  /** What happens as a statement succeeds. Gives the number of warnings. */
  complete(statement: Live<Statement>, meaning: Meaning, transactional: boolean): number {
    this.commitImplicitly(meaning)
    const open = this.transaction
    switch (meaning.kind) {
      case "write":
      case "ddl":
        if (!transactional) this.keep(statement, "yes")
        else statement.applied = open === undefined ? "yes" : "pending"
        if (statement.applied === "pending") open?.writes.push(statement)
        else this.report([statement])
        break
      case "begin":
        this.begin(statement, meaning.readOnly)
        this.stamp(statement)
        break
      case "commit":
        this.end("yes")
        break
      case "rollback":
        this.end("no")
        return Number(open !== undefined && this.keptWrites)
      case "savepoint":
        open?.savepoints.push({ name: meaning.name, writes: open.writes.length })
        break
      case "rollbackTo":
        this.rollBackTo(this.savepoint(meaning.name))
        return Number(open !== undefined && this.keptWrites)
      case "release":
        open?.savepoints.splice(this.savepoint(meaning.name))
        break
      case "autocommit":
        if (meaning.on && !this.autocommit) this.end("yes")
        this.autocommit = meaning.on
        break
      case "isolation":
        this.nextIsolation = meaning.name
        break
      case "use":
        this.schema = meaning.name
    }
    return 0
  }

  /** Applies a write for good, whatever becomes of the transaction. */
  keep(statement: Live<Statement>, applied: "yes" | "partly"): void {
    statement.applied = applied
    if (this.transaction !== undefined) this.keptWrites = true
  }

  /** Commits or rolls back. */
  end(applied: "yes" | "no"): void {
    const writes = this.transaction?.writes ?? []
    for (const write of writes) write.applied = applied
    if (this.inTransaction) this.server.ledger.end(this, applied === "yes")
    this.transaction = undefined
    if (applied === "yes" && writes.length > 0) this.report(writes)
  }

  reset(schema: string | undefined): void {
    this.end("no")
    this.variables.clear()
    this.autocommit = true
    this.nextIsolation = undefined
    this.schema = schema
  }

  private report(writes: ReadonlyArray<Statement>) {
    const gtids = this.server.committed(writes)
    if (gtids !== undefined) this.gtids = [...(this.gtids ?? []), ...gtids]
  }

  private begin({ id }: Statement, readOnly: boolean) {
    this.transaction = { id, readOnly, isolation: this.nextIsolation, writes: [], savepoints: [] }
    this.keptWrites = false
    this.nextIsolation = undefined
  }

  private stamp(statement: Live<Statement>) {
    statement.transaction = this.transaction?.id
    statement.isolation = this.transaction?.isolation
  }

  private savepoint(name: string) {
    return this.transaction?.savepoints.findLastIndex((savepoint) => savepoint.name === name) ?? -1
  }

  private rollBackTo(index: number) {
    const savepoint = this.transaction?.savepoints[index]
    if (this.transaction === undefined || savepoint === undefined) return
    this.transaction.savepoints.length = index + 1
    for (const write of this.transaction.writes.splice(savepoint.writes)) write.applied = "no"
  }
}
