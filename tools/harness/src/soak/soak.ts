// A mixed load on a real server behind a faulty proxy, and the checks that it must pass.
import { type Database, Replicas } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { FaultProxy, type LocalServer } from "@effect-fanout/mysql/testing"
import * as Reactivity from "@effect/experimental/Reactivity"
import { Cause, Console, type Duration, Effect, Exit, Fiber, Logger, Random, type Scope } from "effect"
import * as Audit from "./audit.js"
import { caller } from "./caller.js"
import { Diagnoses } from "./diagnoses.js"
import { type Extras, Faults, recovery } from "./faults.js"
import { migration, operations } from "./operations.js"
import { Tally } from "./tally.js"
import { Witness } from "./witness.js"
import { WriteLog } from "./writeLog.js"

export interface Options {
  /** Fixes each caller's draws and the order of the faults. How they interleave is up to the machine. */
  readonly seed: number
  /** The load stops at whichever of these two comes first. */
  readonly seconds: number
  readonly operations: number
  readonly faults: boolean
  /** Gives the database a ledger, and adds `db.once` to the load. */
  readonly ledger: boolean
  /** How long callers and clean-ups may take before they count as stuck. */
  readonly patience: Duration.DurationInput
  /** Stands between the load and the database. Tests use it to break a promise. */
  readonly wrap?: (db: Database.Database) => Effect.Effect<Database.Database, never, Scope.Scope>
}

export interface Result {
  readonly tally: Tally
  readonly log: WriteLog
  readonly seconds: number
  readonly unconfirmed: number
  /** Bytes, a quarter of the way in and at the end. */
  readonly heap: readonly [number, number]
}

const callers = 12
const crowdSize = 80
const maxConnections = 10

/** Runs the load to its end, and gives the size of the heap once it had warmed up. */
const runLoad = (
  options: Options,
  db: Database.Database,
  log: WriteLog,
  faults: Faults,
  tally: Tally,
  diagnoses: Diagnoses
) =>
  Effect.gen(function* () {
    const seeded = (name: string) => Effect.withRandom(Random.make(`${options.seed} ${name}`))
    const replicas = yield* Effect.orDie(Replicas.make({ a: db, b: db }, { hedgeAfter: "4 millis" }))
    const load = { db, replicas, log, tally, ledger: options.ledger }
    const mix = operations(load)
    // The first logins of a process are slow, and would refuse callers with short deadlines before any fault.
    yield* Effect.orDie(Effect.replicateEffect(db`DO 0`, maxConnections, { concurrency: "unbounded" }))
    yield* Effect.forkScoped(faults.watchForStalls)
    const start = performance.now()
    let started = 0
    const progress = () => Math.max(started / options.operations, (performance.now() - start) / 1000 / options.seconds)
    const goOn = () => progress() < 1 && ++started > 0

    const extras: Extras = {
      migration: (beforeDdl) => migration(load, beforeDdl),
      crowd: (millis) => {
        const end = performance.now() + millis
        const member = Effect.interruptible(
          caller(mix, faults, tally, diagnoses, () => performance.now() < end && goOn())
        )
        const arrive = Effect.replicateEffect(Effect.forkDaemon(member), crowdSize, { discard: true })
        return Effect.zipRight(arrive, Effect.sleep(millis))
      }
    }
    const weather = yield* Effect.forkScoped(options.faults ? seeded("faults")(faults.run(extras)) : Effect.void)
    const tell = Effect.suspend(() => {
      const firstCases = Array.from(tally.breaches.values(), ({ cases }) => `\n  ${cases[0]}`).join("")
      return Console.log(`${tally.operations.total} operations, ${tally.breaches.size} checks failed${firstCases}`)
    })
    yield* Effect.forkScoped(Effect.forever(Effect.delay(tell, "1 minute")))
    const fibers = yield* Effect.forEach(Array.from({ length: callers }).keys(), (index) =>
      // Daemons, since one that is stuck may be beyond interruption.
      Effect.forkDaemon(seeded(`caller ${index}`)(caller(mix, faults, tally, diagnoses, goOn)))
    )
    yield* Effect.addFinalizer(() => Effect.forEach(fibers, Fiber.interruptFork))
    /** Waits for `done`, for as long as some operation keeps ending. */
    const until = (done: () => boolean) =>
      Effect.gen(function* () {
        for (let seen = -1; !done() && seen < tally.operations.total;) {
          seen = tally.operations.total
          const moved = Effect.repeat(Effect.sleep("20 millis"), {
            until: () => done() || tally.operations.total > seen
          })
          yield* Effect.raceFirst(moved, Effect.sleep(options.patience))
        }
      })

    yield* until(() => progress() >= 0.25)
    const warm = yield* Audit.heapUsed
    yield* until(() => progress() >= 1)
    const calmed = yield* Fiber.interrupt(weather)
    // A fault that could not be made, such as a server that did not start again, voids the run.
    if (Exit.isFailure(calmed) && Cause.isDie(calmed.cause)) yield* calmed
    yield* until(() => tally.operations.total === started)
    const stuck = started - tally.operations.total
    tally.expect("callers", stuck === 0, () => `${stuck} callers never came back.`)
    tally.expect("callers", tally.outcomes.has("succeeded"), () => "No operation succeeded.")
    return { warm, seconds: (performance.now() - start) / 1000 }
  })

/** Soaks a server, whose tables it replaces. The run has passed if `tally.breaches` is empty. */
export const soak = (server: LocalServer.LocalServer, options: Options): Effect.Effect<Result> =>
  Effect.gen(function* () {
    const [tally, log] = [new Tally(), new WriteLog()]
    const witness = yield* Witness.make(server)
    const proxy = yield* FaultProxy.make(server.url)
    const audit = { tally, proxy, patience: options.patience }

    const run = yield* Effect.gen(function* () {
      // Only a KILL must be able to end a read of the gate. A wait for a backup's lock ends by itself.
      const real = yield* Mysql.make({
        url: proxy.url,
        maxConnections,
        ledger: options.ledger,
        sessionVariables: { innodb_lock_wait_timeout: 86_400, lock_wait_timeout: 1 }
      })
      const db = options.wrap === undefined ? real : yield* options.wrap(real)
      const faults = new Faults(proxy, witness, tally)
      const diagnoses = new Diagnoses(witness, faults, tally)
      const { seconds, warm } = yield* runLoad(options, db, log, faults, tally, diagnoses)
      if (options.faults) yield* Effect.sleep(recovery)
      yield* Audit.nothingRuns(audit, witness)
      yield* Audit.poolIsWhole(audit, db)
      diagnoses.audit()
      return { seconds, heap: [warm, yield* Audit.heapUsed] as const }
    }).pipe(
      Effect.scoped,
      Effect.provide(Reactivity.layer),
      Effect.provide(Logger.replace(Logger.defaultLogger, witness.logger))
    )

    const growth = run.heap[1] - run.heap[0]
    tally.expect("heap", growth <= Audit.allowedGrowth, () => `It grew by ${growth} bytes.`)
    yield* Audit.socketsAtMost(audit, 0)
    log.audit(yield* witness.writes, tally)
    log.auditKeys(yield* witness.keys, tally)
    return { ...run, tally, log, unconfirmed: witness.warnings }
  }).pipe(Effect.scoped, Effect.orDie)
