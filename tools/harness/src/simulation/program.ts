// Turns a step into the effect that a user would have written, and notes in the journal what it is told.
import { Database, Deadline, DeadlineExceeded, Fanout, OutcomeUnknown, type Verdict } from "@effect-fanout/core"
import { Data, Effect, Either, Exit, Fiber, Predicate, Schema, Stream } from "effect"
import { batched } from "./batch.js"
import { bare, hedged, makeCall, streamed, type World } from "./calls.js"
import { type Block, errorOf, inside, levelsOf, type Place, type Told, untold } from "./journal.js"
import type { Step } from "./scenario.js"
import { held } from "./session.js"

type Program = Effect.Effect<unknown, unknown>
type Of<Tag extends Step["_tag"]> = Step & { readonly _tag: Tag }

/** An error of the program's own. */
class Mistake extends Data.TaggedError("Mistake") {}

/** Optional work and `settled` end this long before an enclosing deadline. */
const reserve = 10
/** A finalizer that waited for ever would be the program's own fault. */
const finalizerBudget = 25

export const isDeadline = ({ step }: Block): boolean => step._tag !== "interrupt"

/** The first of the deadlines that bind at a place. */
export const dueAt = ({ stoppers }: Place): number =>
  Math.min(...stoppers.filter(isDeadline).map((block) => block.dueAt ?? Infinity))

const limit = ({ journal }: World, block: Block, budget: number | null, partial: boolean, effect: Program): Program =>
  Effect.suspend(() => {
    const own = journal.now + (budget ?? Infinity)
    block.dueAt = partial ? Math.max(journal.now, Math.min(own, dueAt(block.place) - reserve)) : own
    // A fork is bound by the deadlines around it for as long as they run.
    const outer = block.place.around.filter(isDeadline).map(({ soonestAt = Infinity }) => soonestAt - reserve)
    block.soonestAt = partial ? Math.min(own, ...outer) : own
    return effect
  })

/** Asks at once, which races the COMMIT and the library's own resolver, and again later. One server is unrelated. */
const resolve = ({ apart, databases, journal }: World, transactionId: string | undefined): Effect.Effect<void> => {
  if (transactionId === undefined || journal.resolutions.has(transactionId)) return Effect.void
  const said: Array<Verdict> = []
  journal.resolutions.set(transactionId, said)
  const ask = (db: Database.Database) => Effect.ignore(Effect.map(db.resolve(transactionId), (one) => said.push(one)))
  const askAll = Effect.forEach([databases.first, databases.second], ask)
  return apart(Effect.zipRight(askAll, Effect.delay(askAll, 300)))
}

/** Collects the verdicts of a deadline's error, where it first appears. Gives nothing for one seen before. */
const expired = (world: World, block: Block, error: unknown): Effect.Effect<void> => {
  const { journal } = world
  if (!(error instanceof DeadlineExceeded) || journal.expiries.has(error.unfinished)) return Effect.void
  const works: Array<Told> = [...error.unfinished, ...error.finished].map((work) => ({ work }))
  journal.expiries.set(error.unfinished, { block, at: journal.now, error, works })
  const collect = (told: Told) =>
    Effect.zipRight(
      world.collect(told.work.verdict, (verdict) => (told.verdict = verdict)),
      world.collect(told.work.diagnosis, (diagnosis) => (told.diagnosis = diagnosis))
    )
  return Effect.zipRight(Effect.forEach(works, collect), resolve(world, error.transactionId))
}

const fanout = (world: World, step: Of<"fanout">, block: Block, place: Place): Program => {
  const { journal } = world
  const branches = new Map(
    step.steps.map((one) => {
      const call = one._tag === "statement" ? makeCall(world, one.on, one.sql, place) : undefined
      if (call !== undefined) call.named = true
      const id = call?.id ?? journal.nextId()
      const effect = call === undefined ? Effect.as(program(world, one, place), id) : bare(world, call)
      return [`b${id}`, { id, call, effect, given: 0 }]
    })
  )
  const effects = Object.fromEntries(Array.from(branches, ([name, { effect }]) => [name, effect]))
  const options = { within: step.within ?? undefined, concurrency: step.concurrency ?? undefined }

  const give = (name: string, result: Either.Either<unknown, unknown>) => {
    const branch = branches.get(name)
    if (branch === undefined) return Effect.die(`A fan-out made up the branch ${name}.`)
    branch.given++
    if (branch.call !== undefined) journal.end(branch.call, Exit.fromEither(result))
    if (Either.isLeft(result)) {
      journal.expect("P9", result.left instanceof Error, `branch ${name} is missing, and nothing says why`)
      return expired(world, block, result.left)
    }
    journal.expect("P9", branch.call !== undefined || result.right === branch.id, `branch ${name} has another's value`)
    return Effect.void
  }
  const giveAll = (results: Record<string, unknown>, lift: (value: never) => Either.Either<unknown, unknown>) =>
    Effect.uninterruptible(Effect.forEach(Object.entries(results), ([name, value]) => give(name, lift(value as never))))
  const run: Program =
    step.mode === "all"
      ? Effect.flatMap(Fanout.all(effects, options), (values) => giveAll(values, Either.right))
      : step.mode === "settled"
        ? Effect.flatMap(Fanout.settled(effects, options), (results) => giveAll(results, (result) => result))
        : Stream.runForEach(Fanout.stream(effects, options), ([name, value]) => give(name, Either.right(value)))

  const conclude = (exit: Exit.Exit<unknown, unknown>) => {
    for (const [name, { call, given }] of branches) {
      journal.expect("P9", Exit.isFailure(exit) || given === 1, `a fan-out gave branch ${name} ${given} times`)
      if (call === undefined) continue
      const error = errorOf(exit)
      const own = Predicate.hasProperty(error, "branch") && String(error.branch).endsWith(name)
      // The fan-out may have had this answer, or may have stopped the branch before it ended itself.
      if (own) call.exit ??= exit
      journal.end(call, untold)
    }
  }
  const watched = Effect.onExit(run, (exit) => Effect.sync(() => conclude(exit)))
  return limit(world, block, step.within, step.mode === "settled", watched)
}

const transaction = (world: World, step: Of<"transaction">, block: Block, place: Place): Program => {
  const nested = levelsOf(block.place, step.on).length > 0
  const body = Effect.tapError(
    Effect.suspend(() => program(world, step.body, place)),
    (error) => Effect.sync(() => (block.bodyError = error))
  )
  const isolation = nested ? undefined : (step.isolation ?? undefined)
  const db = world.databases[step.on]
  if (world.pool.ledger && !nested && step.key !== null) block.key = step.key
  const run =
    block.key === undefined
      ? step.body._tag === "batch"
        ? batched(world, step.body, place, (batch) => db.transaction(batch, { isolation }))
        : db.transaction(body, { isolation })
      : db.once(block.key, Effect.as(body, block.id), { isolation, result: Schema.Number })
  return Effect.tapError(run, (error) =>
    Effect.suspend(() => {
      const kept = !(block.bodyError instanceof Mistake) || error instanceof Mistake
      world.journal.expect("P8", kept, `transaction ${block.id} lost its caller's own error`)
      return resolve(world, error instanceof OutcomeUnknown ? error.transactionId : undefined)
    })
  )
}

/**
 * Ends with the first failure, or once `needed` programs have succeeded. Effect's own `race` and concurrent `all` never
 * end if they are interrupted between making their fibers and starting them, which short slices bring about.
 */
const together = (programs: ReadonlyArray<Program>, needed: number): Program =>
  Effect.acquireUseRelease(
    Effect.forEach(programs, (one) => Effect.fork(Effect.interruptible(one))),
    (fibers) =>
      Effect.async<unknown, unknown>((resume) => {
        for (const fiber of fibers)
          fiber.addObserver((exit) => (Exit.isFailure(exit) || --needed === 0) && resume(exit))
      }),
    (fibers) => Fiber.interruptAll(fibers)
  )

const compound = (world: World, step: Step, block: Block, place: Place): Program => {
  const { journal } = world
  const inner = (one: Step) => program(world, one, place)
  switch (step._tag) {
    case "sequence":
      return Effect.forEach(step.steps, (one) => (step.ignoreErrors ? Effect.ignore(inner(one)) : inner(one)))
    case "concurrent":
      return together(step.steps.map(inner), step.steps.length)
    case "race":
      return together(step.steps.map(inner), 1)
    case "fanout":
      return fanout(world, step, block, place)
    case "deadline":
      return limit(world, block, step.time, false, Deadline.within(inner(step.body), step.time))
    case "interrupt": {
      const time = Math.ceil(step.time)
      return limit(world, block, time, false, together([inner(step.body), Effect.sleep(time)], 1))
    }
    case "optional": {
      const optional = Fanout.optional(inner(step.body), { within: step.within ?? undefined })
      const run = Effect.tap(optional, (result) => Either.isLeft(result) && expired(world, block, result.left))
      return limit(world, block, step.within, true, run)
    }
    case "transaction":
      return transaction(world, step, block, place)
    case "tenant":
      return Database.withTenant(step.name)(inner(step.body))
    case "ensuring": {
      const bounded: Step = { _tag: "deadline", time: finalizerBudget, body: step.finalizer }
      const finalizer = Effect.map(Effect.either(program(world, bounded, { ...place, stoppers: [] })), () => {
        for (const around of place.around) around.excusedUntil = journal.now
      })
      return Effect.ensuring(inner(step.body), finalizer)
    }
    case "fork": {
      const body = program(world, step.body, { around: place.around, owners: [], stoppers: [] })
      const later = Effect.delay(body, step.time)
      return step.daemon ? world.background(later) : Effect.fork(later)
    }
    default:
      return Effect.die(`${step._tag} holds no steps.`)
  }
}

export const program = (world: World, step: Step, place: Place): Program => {
  const { journal } = world
  switch (step._tag) {
    case "statement": {
      const call = makeCall(world, step.on, step.sql, place)
      return journal.watch(call, bare(world, call))
    }
    case "stream":
      return streamed(world, step, place)
    case "batch":
      return batched(world, step, place)
    case "hedge":
      return hedged(world, step, place)
    case "session":
      return held(world, step, place)
    case "sleep":
      return Effect.sleep(step.time)
    case "fail":
      return Effect.fail(new Mistake())
    default: {
      const block = journal.block(step, place)
      const run = journal.watch(block, compound(world, step, block, inside(place, block)))
      return Effect.onExit(run, (exit) => expired(world, block, errorOf(exit)))
    }
  }
}
