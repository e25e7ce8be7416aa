// Assembles a Database. SqlClient.make is no use here: its transactions cannot be interrupted or told apart.
import { Reactivity } from "@effect/experimental/Reactivity"
import * as Statement from "@effect/sql/Statement"
import { type Context, Effect, identity, type Scope } from "effect"
import type { Driver } from "../driver/driver.js"
import type { Rejected } from "../../Errors.js"
import { unknownOption } from "../runtime/optionNames.js"
import { currentNode } from "../deadline/deadlineNode.js"
import { currentRecorder } from "../deadline/recorder.js"
import * as Host from "../host/fibers.js"
import { currentRequests } from "../host/requests.js"
import { refineErrors, toPlain } from "../outcome/errors.js"
import type { TransformRows } from "../outcome/verdict.js"
import { BackgroundTasks } from "../runtime/backgroundTasks.js"
import { poolMetrics } from "../runtime/metrics.js"
import type { Options } from "../runtime/options.js"
import { Pool } from "../pool/pool.js"
import { optionNames, type Settings, toSettings } from "../runtime/settings.js"
import { shutdown } from "../pool/shutdown.js"
import { boundConnection } from "../statement/connection.js"
import { currentPlacement, place } from "../routing/placement.js"
import { Binding } from "../routing/route.js"
import type { View } from "../statement/queryInput.js"
import { inSchema, type Target } from "../routing/target.js"
import { addLedger, resolveId } from "../ledger/ledger.js"
import { once } from "../ledger/once.js"
import type { TransactionOptions } from "../transaction/options.js"
import { runTransaction } from "../transaction/run.js"
import { hold, SessionImpl } from "../transaction/session.js"
import { asBody, Batch } from "./batch.js"
import type { Database } from "./database.js"
import * as Declared from "./declared.js"
import { type Own, ownMembers } from "./ownMembers.js"
import { plainConstructor } from "./plainStatement.js"

/** All that a client has besides its target. */
export interface Transforms {
  readonly compiler: Statement.Compiler
  readonly transform: TransformRows
  readonly reactivity: Context.Tag.Service<typeof Reactivity>
}

export interface ClientView extends View {
  readonly transforms: Transforms
}

const ViewKey: unique symbol = Symbol.for("@effect-fanout/core/View")

/** `undefined` for a `Database` that was not made here. */
export const viewOf = (database: Database): ClientView | undefined => (database as { [ViewKey]?: ClientView })[ViewKey]

export const clientOf = (target: Target, transforms: Transforms): Database => {
  const { compiler, reactivity, transform } = transforms
  const client = plainConstructor(compiler, () => view) as Database
  const view: ClientView = { target, sql: client, transform, transforms }
  const placed = <A, E>(use: (target: Target) => Effect.Effect<A, E>) =>
    Host.withFiber((fiber) => use(place(target, fiber)))
  const cancelMode = placed(({ pool }) => pool.check)

  const members: Omit<Database, keyof Statement.Constructor | Own> = {
    safe: client,
    withoutTransforms: () =>
      transform === undefined
        ? client
        : clientOf(target, { compiler: compiler.withoutTransform, transform: undefined, reactivity }),
    reserve: Effect.mapBoth(hold(view, true), {
      onFailure: toPlain,
      // As on the stock client, a reserved connection is its holder's own, in a transaction too.
      onSuccess: ({ route }) => boundConnection(view, new Binding({ ...route, outlives: undefined }))
    }),
    withTransaction: (body) => runTransaction(view, (transaction) => asBody(body, transaction), {}, toPlain),
    reactive: reactivity.stream,
    reactiveMailbox: reactivity.query,

    // The casts give the rows their type, and say that a read never fails with OutcomeUnknown.
    query: (statement, options) => Declared.read(view, statement, options) as never,
    stream: (statement, options) => Declared.stream(view, statement, options) as never,
    batch: (statements) => new Batch(view, statements) as never,
    write: (statement, options) => Declared.write(view, statement, options),
    transaction: <A, E, R>(body: Effect.Effect<A, E, R>, options?: TransactionOptions) =>
      runTransaction(view, (transaction) => refineErrors(asBody(body, transaction)), options ?? {}, identity),
    once: once(view) as never,
    resolve: (transactionId) => placed((there) => resolveId(there, transactionId)),
    session: Effect.map(
      hold(view, false),
      ({ connection, held, route }) => new SessionImpl(view, route, held, connection)
    ),
    schema: (schema) => clientOf(inSchema(target, schema), transforms),
    stats: placed(({ pool }) => Effect.succeed(pool.stats)),
    ready: Effect.asVoid(cancelMode),
    recycle: placed(({ pool }) => Effect.sync(() => pool.recycle())),
    cancelMode
  }
  return Object.assign(client, members, ownMembers(view), { [ViewKey]: view })
}

/** No deadline, timeline or shard of the fiber that makes them reaches these tasks. Their owner must stop them. */
export const makeBackground = (settings: Settings): Effect.Effect<BackgroundTasks> =>
  Host.withFiber((fiber) => {
    const locals = [currentNode, currentRecorder, currentPlacement, currentRequests] as Array<Host.Local<never>>
    const metrics = poolMetrics(Host.contextOf(fiber), settings.name)
    return Effect.succeed(
      new BackgroundTasks(settings, metrics, Host.clockOf(fiber), Host.Launcher.of(fiber, ...locals))
    )
  })

/** A target with a pool of its own, which closes with the scope. */
export const makeTarget = (
  driver: Driver,
  options: Options
): Effect.Effect<Target & { readonly pool: Pool }, Rejected, Scope.Scope> =>
  Effect.gen(function* () {
    const background = yield* makeBackground(yield* Host.fromEither(toSettings(options)))
    const unknown = unknownOption("The database", options, optionNames)
    if (unknown !== undefined) return yield* Effect.fail(unknown)
    yield* addLedger(options.ledger, background)
    const pool = yield* Effect.acquireRelease(
      Effect.sync(() => new Pool(driver, background)),
      shutdown
    )
    const attributes = { ...options.spanAttributes, ...driver.attributes }
    return { background, pool, schema: undefined, attributes, readOnly: false }
  })

export const makeTransforms = (driver: Driver, options: Options): Effect.Effect<Transforms, never, Reactivity> =>
  Effect.gen(function* () {
    return {
      compiler: driver.compiler(options.transformQueryNames),
      transform: options.transformResultNames && Statement.defaultTransforms(options.transformResultNames).array,
      reactivity: yield* Reactivity
    }
  })

export const make = (driver: Driver, options: Options): Effect.Effect<Database, Rejected, Scope.Scope | Reactivity> =>
  Effect.zipWith(makeTarget(driver, options), makeTransforms(driver, options), clientOf)
