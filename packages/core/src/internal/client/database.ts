// The public type of a client, and its tag. Database.ts exports them.
import type { SqlClient } from "@effect/sql/SqlClient"
import type * as Stock from "@effect/sql/SqlError"
import type { Statement } from "@effect/sql/Statement"
import { Context, type Effect, type Scope, type Stream } from "effect"
import type { Compiled } from "../../Compiled.js"
import type { CancelMode } from "../driver/driver.js"
import type { OutcomeUnknown, Rejected, SqlError } from "../../Errors.js"
import type { Done, Verdict } from "../../Verdict.js"
import type { Codec } from "../host/schema.js"
import type { Refined } from "../outcome/errors.js"
import type { Stats } from "../runtime/options.js"
import type { QueryTypeId } from "../statement/query.js"
import type { ReadOptions, SendOptions } from "../statement/queryInput.js"
import type { OnceOptions } from "../ledger/once.js"
import type { TransactionOptions } from "../transaction/options.js"
import type { Session } from "../transaction/sessionTypes.js"

/** One statement as an Effect. A fan-out runs it without a fiber. */
export interface Query<A, E> extends Effect.Effect<A, E> {
  readonly [QueryTypeId]: typeof QueryTypeId
}

/**
 * A `SqlClient`, with typed errors, sessions and verdicts besides.
 *
 * @example
 * ```ts
 * import { Database } from "@effect-fanout/core"
 * import { Effect } from "effect"
 *
 * const pay = Effect.gen(function* () {
 *   const db = yield* Database.Database
 *   yield* db.transaction(db.write(db`UPDATE orders SET paid = TRUE WHERE id = ${7}`))
 *   return yield* db.query(db<{ id: number }>`SELECT id FROM orders WHERE NOT paid`)
 * })
 * ```
 */
export interface Database extends SqlClient {
  /** Declares a read. A plain statement is one only if its text proves it. */
  readonly query: <A>(
    statement: Statement<A> | Compiled<A>,
    options?: ReadOptions
  ) => Query<ReadonlyArray<A>, SqlError | Rejected>
  /** Runs a write, and gives its counts. */
  readonly write: (
    statement: Statement<unknown> | Compiled<unknown>,
    options?: SendOptions
  ) => Query<Done, SqlError | Rejected | OutcomeUnknown>
  /**
   * Runs statements in order on one connection, in one round trip, and gives the result of each. None runs after one
   * that fails. As the whole body of a transaction, it takes BEGIN and COMMIT along in that round trip.
   */
  readonly batch: <const Items extends ReadonlyArray<Statement<unknown> | Query<unknown, unknown>>>(
    statements: Items
  ) => Effect.Effect<{ readonly [K in keyof Items]: Effect.Effect.Success<Items[K]> }, Stock.SqlError>
  /** Streams a read with backpressure. Stopping early cancels it. */
  readonly stream: <A>(
    statement: Statement<A> | Compiled<A>,
    options?: ReadOptions
  ) => Stream.Stream<A, SqlError | Rejected>
  /** `withTransaction` with options and typed errors. Without a ledger, a lost COMMIT is `OutcomeUnknown`. */
  readonly transaction: <A, E, R>(
    effect: Effect.Effect<A, E, R>,
    options?: TransactionOptions
  ) => Effect.Effect<A, Refined<E> | SqlError | Rejected | OutcomeUnknown, R>
  /** Holds a connection until the scope closes. It is outside any transaction, and is reset afterwards. */
  readonly session: Effect.Effect<Session, SqlError | Rejected, Scope.Scope>
  /** The same server and pool, with another default schema. Its statements join a transaction on that pool. */
  readonly schema: (name: string) => Database
  /** A snapshot of the pool, for health checks. */
  readonly stats: Effect.Effect<Stats>
  /**
   * Runs the effect in a transaction, at most once for a key of up to 255 bytes. A repeat gives the first result, which
   * is stored through the `result` schema. It needs the `ledger` option.
   *
   * @example
   * ```ts
   * import type { Database } from "@effect-fanout/core"
   *
   * const charge = (db: Database.Database, id: string) => db.once(`charge:${id}`, db`INSERT INTO charges VALUES (${id})`)
   * ```
   */
  readonly once: {
    <A, I, E, R, RS = never>(
      key: string,
      effect: Effect.Effect<NoInfer<A>, E, R>,
      options: OnceOptions & { readonly result: Codec<A, I, RS> }
    ): Effect.Effect<A, Refined<E> | SqlError | Rejected | OutcomeUnknown, R | RS>
    <A, E, R>(
      key: string,
      effect: Effect.Effect<A, E, R>,
      options?: OnceOptions & { readonly result?: undefined }
    ): Effect.Effect<void, Refined<E> | SqlError | Rejected | OutcomeUnknown, R>
  }
  /** Asks the ledger what became of a transaction, by the `transactionId` of its error. Any process can ask. */
  readonly resolve: (transactionId: string) => Effect.Effect<Verdict, SqlError | Rejected>
  /** Succeeds if the server answers. It does not wait behind a busy pool. */
  readonly ready: Effect.Effect<void, SqlError | Rejected>
  /** Replaces every connection: the idle ones now, and the others when their work is done. */
  readonly recycle: Effect.Effect<void>
  /** How abandoned statements are stopped on this host. It connects to find out. */
  readonly cancelMode: Effect.Effect<CancelMode, SqlError | Rejected>
}

/** The service tag. */
export const Database: Context.Tag<Database, Database> = Context.GenericTag("@effect-fanout/core/Database")
