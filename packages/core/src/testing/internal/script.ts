import type { Duration, Effect } from "effect"
import type { Diagnosis, PoolBusy } from "../../Diagnosis.js"
import type { Command, Kill, Statement } from "./record.js"

/** Picks statements: by text that their SQL contains, by an expression that it matches, or by a test. */
export type Pattern = string | RegExp | ((statement: Statement) => boolean)

/** A server's error: its number alone, such as 1062, or with its state and text. */
export type ServerError =
  number | { readonly errno: number; readonly sqlState?: string | undefined; readonly message?: string | undefined }

/** What a statement answers when it succeeds. */
export interface Answer {
  /** Read lazily, so a script that is a function can give a generator of any length. */
  readonly rows?: Iterable<object> | undefined
  readonly affectedRows?: number | undefined
  readonly insertId?: number | string | undefined
  readonly warnings?: number | undefined
}

/** What the server does with a statement. `{}` succeeds at once, with no rows. */
export interface Behavior extends Answer {
  /** The declared values of each ENUM column in `rows` that a call of `Shards` orders or groups by. */
  readonly enums?: Readonly<Record<string, ReadonlyArray<string>>> | undefined
  /** Fails with this error, after any `rows`. A deadlock (1213) also rolls back the whole transaction. */
  readonly error?: ServerError | undefined
  /**
   * What stands behind the `error`, in place of only this statement being undone.
   *
   * - `"applied"`: the write or the COMMIT took effect all the same, as it can with Group Replication's 3100.
   * - `"rolledBack"`: the whole transaction is rolled back. For DDL, it is the implicit commit that fails.
   */
  readonly outcome?: "applied" | "rolledBack" | undefined
  /** How long it is held in the network. It arrives even if its client has closed the socket by then. */
  readonly sendDelay?: Duration.DurationInput | undefined
  /** How long it runs. With `Infinity` it hangs until it is killed. */
  readonly delay?: Duration.DurationInput | undefined
  /** After `delay`, it runs on until this effect ends, as if it waited for a lock. */
  readonly until?: Effect.Effect<unknown> | undefined
  /** What a look finds while it runs. Default `Working`. A blocker's `connection` is a `threadId`. */
  readonly diagnosis?: Exclude<Diagnosis, PoolBusy> | undefined
  /** The time between one row and the next. */
  readonly rowDelay?: Duration.DurationInput | undefined
  /** How long the reply travels once the statement has ended. With `Infinity` it never arrives. */
  readonly replyDelay?: Duration.DurationInput | undefined
  /** Drops the link: in place of finishing the `"statement"`, or after applying it, in place of the `"reply"`. */
  readonly drop?: "statement" | "reply" | undefined
  /**
   * What KILL QUERY does in place of error 1317: nothing, or make the statement succeed with this answer. With
   * `"survive"` it outlives KILL CONNECTION too, as a COMMIT that waits for a replica does.
   */
  readonly onKill?: "ignore" | "survive" | Answer | undefined
  /** How long it takes to stop once it is killed. */
  readonly undoDelay?: Duration.DurationInput | undefined
  /** `false` is a MyISAM table: no rollback undoes the write, and a kill or an error leaves it partly applied. */
  readonly transactional?: boolean | undefined
}

/** A behaviour, or a function that chooses one. `session` is the connection's own state, which only a reset clears. */
export type Script = Behavior | ((statement: Statement, session: Map<string, unknown>) => Behavior)

/** What goes wrong with a connect, a ping, a reset or a change of schema. */
export interface CommandFault {
  /** How long it takes. With `Infinity` it is never answered. */
  readonly delay?: Duration.DurationInput | undefined
  readonly error?: ServerError | undefined
  /** Drops the link in place of an answer. A connect gets `ECONNREFUSED`. */
  readonly drop?: boolean | undefined
}

/** What goes wrong with a KILL. */
export interface KillFault {
  /** How long it travels. It hits whatever its thread runs when it arrives. */
  readonly delay?: Duration.DurationInput | undefined
  /** How long its acknowledgement travels back. */
  readonly ackDelay?: Duration.DurationInput | undefined
  /**
   * - `"lost"`: a KILL QUERY is acknowledged and does nothing. A KILL CONNECTION is never lost.
   * - `"refused"`: the server says no.
   * - `"doubt"`: the sender gives up `ackDelay` after sending, and the KILL still arrives after `delay`.
   */
  readonly fate?: "lost" | "refused" | "doubt" | undefined
}

/** Faults that belong to no one statement. A function chooses one for each occasion. */
export interface Faults {
  readonly connect?: CommandFault | ((command: Command) => CommandFault) | undefined
  readonly ping?: CommandFault | ((command: Command) => CommandFault) | undefined
  readonly reset?: CommandFault | ((command: Command) => CommandFault) | undefined
  readonly use?: CommandFault | ((command: Command) => CommandFault) | undefined
  readonly kill?: KillFault | ((kill: Kill) => KillFault) | undefined
  /** Delays, errors and drops for the ledger's own statements, which no rule sees. A COMMIT follows the rules. */
  readonly ledger?: Behavior | ((statement: Statement) => Behavior) | undefined
  /** A connect past this many gets error 1040. A closed connection counts while its statement runs on. */
  readonly connectionLimit?: number | undefined
  /** Writes, locking reads and the COMMIT of a transaction that has written get error 1290. That COMMIT rolls back. */
  readonly readOnly?: boolean | undefined
}

export class Rules {
  private readonly rules: Array<{ readonly pattern: Pattern; readonly script: Script; readonly once: boolean }> = []

  add(pattern: Pattern, script: Script, once: boolean): void {
    this.rules.push({ pattern, script, once })
  }

  /** The behaviour that the newest matching rule gives. */
  choose(statement: Statement, session: Map<string, unknown>): Behavior | undefined {
    const index = this.rules.findLastIndex(({ pattern }) => matches(pattern, statement))
    const rule = this.rules[index]
    if (rule === undefined) return undefined
    if (rule.once) this.rules.splice(index, 1)
    return typeof rule.script === "function" ? rule.script(statement, session) : rule.script
  }
}

const matches = (pattern: Pattern, statement: Statement): boolean => {
  if (typeof pattern === "function") return pattern(statement)
  // Unlike `test`, `search` keeps no position in a global expression.
  return typeof pattern === "string" ? statement.sql.includes(pattern) : statement.sql.search(pattern) >= 0
}
