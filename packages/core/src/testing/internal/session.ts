import { errnos } from "./failures.js"
import type { Live, Statement } from "./record.js"
import { type Meaning, writes } from "./sql.js"

interface Transaction {
  readonly id: number
  readonly readOnly: boolean
  readonly isolation: string | undefined
  readonly writes: Array<Live<Statement>>
  /** Each with the number of writes that came before it. */
  readonly savepoints: Array<{ readonly name: string; readonly writes: number }>
  /** Whether it changed a table that cannot roll back. */
  irreversible: boolean
}

/** The state of one connection, and the only place that decides whether a write is applied. */
export class Session {
  readonly variables = new Map<string, unknown>()
  autocommit = true
  private transaction: Transaction | undefined
  private nextIsolation: string | undefined

  constructor(public schema: string | undefined) {}

  get inTransaction(): boolean {
    return this.transaction !== undefined
  }

  /** What happens as a statement starts. Gives the errno that refuses it, if any. */
  admit(statement: Live<Statement>, meaning: Meaning): number | undefined {
    if (writes(meaning) && this.transaction?.readOnly === true) return errnos.readOnlyTransaction
    // The implicit commit comes first, so it stands even if the statement fails.
    if (meaning.kind === "ddl" || meaning.kind === "begin") this.end("yes")
    if ((meaning.kind === "read" || meaning.kind === "write") && !this.inTransaction) {
      if (this.autocommit) this.nextIsolation = undefined
      else this.begin(statement, false)
    }
    this.stamp(statement)
    if (meaning.kind !== "rollbackTo" && meaning.kind !== "release") return undefined
    return this.savepoint(meaning.name) < 0 ? errnos.noSuchSavepoint : undefined
  }

  /** What happens as a statement succeeds. Gives the number of warnings. */
  complete(statement: Live<Statement>, meaning: Meaning, transactional: boolean): number {
    const open = this.transaction
    switch (meaning.kind) {
      case "write":
      case "ddl":
        if (!transactional) this.keep(statement, "yes")
        else statement.applied = open === undefined ? "yes" : "pending"
        if (statement.applied === "pending") open?.writes.push(statement)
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
        return Number(open?.irreversible === true)
      case "savepoint":
        open?.savepoints.push({ name: meaning.name, writes: open.writes.length })
        break
      case "rollbackTo":
        this.rollBackTo(this.savepoint(meaning.name))
        return Number(open?.irreversible === true)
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
    if (this.transaction !== undefined) this.transaction.irreversible = true
  }

  /** Commits or rolls back. */
  end(applied: "yes" | "no"): void {
    for (const write of this.transaction?.writes ?? []) write.applied = applied
    this.transaction = undefined
  }

  reset(schema: string | undefined): void {
    this.end("no")
    this.variables.clear()
    this.autocommit = true
    this.nextIsolation = undefined
    this.schema = schema
  }

  private begin({ id }: Statement, readOnly: boolean) {
    this.transaction = { id, readOnly, isolation: this.nextIsolation, writes: [], savepoints: [], irreversible: false }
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
