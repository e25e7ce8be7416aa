// The mixed load. Every read carries a nonce, and every write an id of its own.
import { Cleanup, Database, Deadline, Fanout, type Replicas, Session } from "@effect-fanout/core"
import { Effect, Either, identity, Random, Schema, Stream } from "effect"
import { Pace } from "./pace.js"
import type { Tally } from "./tally.js"
import { type Failure, GaveUp, ledgerVerdictOf, verdictOf } from "./verdicts.js"
import type { Said, WriteLog } from "./writeLog.js"

export type Operation = Effect.Effect<unknown, Failure>

export interface Load {
  readonly db: Database.Database
  readonly replicas: Replicas.Replicas
  readonly ledger: boolean
  readonly log: WriteLog
  readonly tally: Tally
}

interface Echo {
  readonly nonce: string
  /** 1 when a KILL cut the sleep short. */
  readonly woken: number
  /** What the last session on this connection left behind. */
  readonly residue: unknown
}

/** Seconds that a statement takes: mostly none, and otherwise so long that its answer races the shorter deadlines. */
const pause = Effect.map(Random.next, (draw) => Math.max(0, 0.032 * draw - 0.024))

const policy = Effect.map(Random.next, (draw) =>
  draw < 0.9 ? undefined : draw < 0.98 ? Cleanup.drain("10 millis") : Cleanup.close()
)

/** Ignores the DDL's error, which may be that of its implicit commit. A success must still mean both writes. */
export const migration = ({ db, log, tally }: Load, beforeDdl: Effect.Effect<void>): Effect.Effect<void> =>
  Effect.gen(function* () {
    const ids = [log.open(), log.open()] as const
    const insert = (id: number) => db.write(db`INSERT INTO writes (id, parts) VALUES (${id}, 1)`)
    const ddl = Effect.tapError(db.write(db`DROP TABLE IF EXISTS absent`), () =>
      Effect.sync(() => tally.trapped.add("implicit commit failed"))
    )
    const steps = Effect.all([insert(ids[0]), beforeDdl, Effect.ignore(ddl), insert(ids[1])])
    const said = yield* Effect.matchEffect(db.transaction(steps), {
      onSuccess: () => Effect.succeed<Said>("Completed"),
      onFailure: (error) => Effect.succeed<Said>(Database.isRetryable(error) ? "NotApplied" : "Unknown")
    })
    for (const id of ids) log.record(id, said)
  })

/** Each operation, with its weight in the mix. */
export const operations = ({
  db,
  ledger,
  log,
  replicas,
  tally
}: Load): Record<string, readonly [number, Operation]> => {
  const pace = new Pace()
  let nonces = 0
  const nonce = Effect.sync(() => `n${nonces++}`)

  const limited = <A, R>(work: Effect.Effect<A, Failure, R>, doublings = 6) =>
    Effect.flatMap(pace.budget(doublings), (millis) => {
      const due = performance.now() + millis
      return Effect.tapError(Deadline.within(work, millis), ({ _tag }) =>
        Effect.sync(() => {
          if (_tag !== "DeadlineExceeded") return
          tally.lateness.record(Math.max(1, Math.round((performance.now() - due) * 1000)))
        })
      )
    })

  const echo = (sql: Database.Database, nonce: string, seconds: number) =>
    sql<Echo>`SELECT ${nonce} AS nonce, SLEEP(${seconds}) AS woken, @mine AS residue`

  const verify = (nonce: string, rows: ReadonlyArray<Echo>, residue: string | null = null) => {
    const [row] = rows
    const describe = () => `The caller of ${nonce} got ${JSON.stringify(rows)}.`
    tally.expect("answers", rows.length === 1 && String(row?.nonce) === nonce, describe)
    tally.expect("bystanders", Number(row?.woken) !== 1, describe)
    tally.expect("pool", String(row?.residue) === String(residue), describe)
  }

  const reading = (run: (nonce: string, seconds: number) => Effect.Effect<ReadonlyArray<Echo>, Failure>) =>
    Effect.flatMap(Effect.zip(nonce, pause), ([nonce, seconds]) =>
      Effect.map(run(nonce, seconds), (rows) => verify(nonce, rows))
    )

  const read = reading((nonce, seconds) =>
    Effect.flatMap(policy, (cleanup) => db.query(echo(db, nonce, seconds), { cleanup }))
  )

  const insert = (id: number, parts: number, seconds: number) =>
    db`INSERT INTO writes (id, parts) SELECT ${id}, ${parts} FROM DUAL WHERE SLEEP(${seconds}) >= 0`

  const writing = (run: (id: number, seconds: number) => Operation) =>
    Effect.flatMap(pause, (seconds) => {
      const id = log.open()
      return Effect.tapBoth(limited(run(id, seconds)), {
        onSuccess: () => Effect.sync(() => log.record(id, "Completed")),
        onFailure: (error) => Effect.map(verdictOf(error), ({ _tag }) => log.record(id, _tag))
      })
    })

  /** `run` says whether it was this call that applied the write. Some have the time to wait out a lost COMMIT. */
  const committing = (
    run: (id: number, seconds: number) => Effect.Effect<boolean, Failure>,
    ofThisWrite: (verdict: Said) => Said = identity
  ) =>
    Effect.flatMap(pause, (seconds) => {
      const id = log.open()
      return Effect.matchEffect(limited(run(id, seconds), 8), {
        onSuccess: (applied) =>
          Effect.sync(() => {
            log.record(id, applied ? "Completed" : "NotApplied")
            tally.transactions.add(applied ? "Succeeded" : "Repeated")
          }),
        onFailure: (error) =>
          ledgerVerdictOf(db, tally, error).pipe(
            Effect.map((verdict) => log.record(id, ofThisWrite(verdict))),
            Effect.zipRight(Effect.fail(error))
          )
      })
    })

  /** Four calls in a row share a key, so most repeats run beside the first. */
  let keys = 0
  const once = Effect.suspend(() => {
    const key = keys++ >> 2
    let isFirst = false
    const run = (id: number, seconds: number) => {
      const charge = db`INSERT INTO writes (id, parts, once_key) SELECT ${id}, 1, ${key} FROM DUAL WHERE SLEEP(${seconds}) >= 0`
      const body = Effect.flatMap(db.write(charge), () =>
        id % 10 === 0 ? Effect.fail(new GaveUp()) : Effect.succeed(id)
      )
      const noted = Effect.suspend(() => ((isFirst = true), body))
      return Effect.map(db.once(`key ${key}`, noted, { result: Schema.Number }), (result) => {
        log.recordResult(key, result, tally)
        return result === id
      })
    }
    // For a repeat, Completed says that the key's work is done, and it was another call that did it.
    return committing(run, (verdict) => {
      if (isFirst || verdict !== "Completed") return verdict
      log.recordDone(key)
      return "NotApplied"
    })
  })

  const write = (atomic: boolean) =>
    writing((id, seconds) => Effect.flatMap(policy, (cleanup) => db.write(insert(id, 1, seconds), { atomic, cleanup })))

  const fanout = Effect.gen(function* () {
    const asked = yield* Effect.replicateEffect(Effect.zip(nonce, pause), yield* Random.nextIntBetween(2, 6))
    const required = Fanout.forEach(asked, ([nonce, seconds]) => db.query(echo(db, nonce, seconds)))
    const [answers, extra] = yield* Fanout.all([required, Fanout.optional(read)])
    asked.forEach(([nonce], index) => verify(nonce, answers[index] ?? []))
    const missing = Either.match(extra, { onLeft: (error) => error, onRight: () => undefined })
    if (missing !== undefined && missing._tag !== "DeadlineExceeded") yield* Effect.fail(missing)
  })

  type Ask = readonly [nonce: string, seconds: number]

  /** Reads that may share a round trip. Most take no time, and the others hold up those behind them. */
  const several = <A>(run: (asked: Array<Ask>) => Effect.Effect<A, Failure>) =>
    Effect.flatMap(
      Effect.flatMap(Random.nextIntBetween(2, 9), (count) => Effect.replicateEffect(Effect.zip(nonce, pause), count)),
      run
    )

  const checked = ([nonce, seconds]: Ask, pipeline?: true) =>
    Effect.map(db.query(echo(db, nonce, seconds), { pipeline }), (rows) => verify(nonce, rows))

  const declaredShort = several((asked) => Fanout.forEach(asked, (one) => checked(one, true)))

  /** The library cannot see these time limits, so one read is abandoned while others of its round trip are wanted. */
  const impatient = several((asked) =>
    Effect.forEach(asked, (one, index) => Effect.timeoutOption(checked(one), index % 2 === 0 ? 3 : 1000), {
      concurrency: "unbounded"
    })
  )

  const snapshot = several((asked) =>
    db.transaction(
      Fanout.forEach(asked, (one, index) =>
        index % 2 === 0 ? checked(one) : Effect.asVoid(Effect.timeoutOption(checked(one), 3))
      ),
      { readOnly: true }
    )
  )

  const transaction = (id: number, seconds: number) =>
    db.transaction(
      Effect.gen(function* () {
        yield* db.write(insert(id, 2, 0))
        yield* db.write(db`UPDATE counters SET n = n + 1 WHERE id = ${id % 4}`)
        yield* read
        yield* id % 3 === 0 ? db.transaction(insert(id, 2, seconds)) : insert(id, 2, seconds)
        if (id % 10 === 0) yield* new GaveUp()
      })
    )

  /** BEGIN, both rows and the COMMIT are one text. The lock is what a deadline can find it waiting for. */
  const batch = (id: number) => {
    const row = db`INSERT INTO writes (id, parts) VALUES (${id}, 2)`
    return db.transaction(db.batch([row, db`UPDATE counters SET n = n + 1 WHERE id = ${id % 4}`, row]))
  }

  /** Every read checks that it finds none of this. */
  const careless = Effect.flatMap(Effect.zip(nonce, pause), ([mine, seconds]): Operation =>
    seconds > 0
      ? db.transaction(Effect.all([db`SET @mine = ${mine}`, db`DO SLEEP(${seconds})`]))
      : Database.refine(db`SELECT @mine := ${mine}`)
  )

  const session = Effect.gen(function* () {
    const [mine, seconds, cleanup] = yield* Effect.all([nonce, pause, policy])
    const id = log.open()
    let verdict: Effect.Effect<{ readonly _tag: Said }> = Effect.succeed({ _tag: "NotSent" })
    const steps = Effect.gen(function* () {
      const session = yield* db.session
      yield* session.run(db`SET @mine = ${mine}`)
      verify(mine, (yield* session.run(echo(db, mine, 0))).rows, mine)
      // An interruption between the send and the assignment would lose the handle.
      const pending = yield* session.send(insert(id, 1, seconds), { atomic: true, cleanup }).pipe(
        Effect.tap((pending) => void (verdict = pending.verdict)),
        Effect.uninterruptible
      )
      if ((yield* Session.poll([session], "3 millis")).ready.length > 0) yield* pending.await
    })
    const ended = yield* Effect.exit(limited(Effect.scoped(steps)))
    log.record(id, (yield* verdict)._tag)
    yield* ended
  })

  const stream = Effect.gen(function* () {
    const [mine, wanted] = yield* Effect.zip(nonce, Random.nextIntBetween(1, 800))
    const all = db.stream(db<{ nonce: string; n: number }>`SELECT ${mine} AS nonce, n FROM numbers ORDER BY n`)
    const rows = yield* Stream.runCollect(Stream.take(all, wanted))
    const right = Array.from(rows).every(({ n, nonce }, index) => n === index && String(nonce) === mine)
    tally.expect("answers", right && rows.length === Math.min(wanted, 500), () => `The stream of ${mine} was wrong.`)
  })

  const plain = reading((nonce, seconds) => Database.refine(echo(db, nonce, seconds).unprepared))
  const hedged = reading((nonce, seconds) => replicas.read((db) => db.query(echo(db, nonce, seconds))))
  const blocked = reading((nonce) =>
    db.query(db<Echo>`SELECT ${nonce} AS nonce, 0 AS woken, @mine AS residue FROM gate WHERE id = 1 LOCK IN SHARE MODE`)
  )
  const raced = (work: Operation) =>
    Effect.flatMap(pace.budget(2), (millis) => Effect.raceFirst(work, Effect.delay(new GaveUp(), millis)))

  return {
    read: [26, limited(read)],
    "read without a limit": [10, pace.observe(read)],
    "read in a race": [6, raced(read)],
    "plain read": [6, limited(plain)],
    "hedged read": [6, limited(hedged)],
    "blocked read": [2, limited(blocked, 2)],
    "fan-out": [8, limited(fanout)],
    "fan-out of short reads": [4, limited(declaredShort)],
    "impatient reads": [4, limited(impatient)],
    snapshot: [3, limited(snapshot)],
    stream: [2, limited(stream)],
    write: [8, write(false)],
    "atomic write": [12, write(true)],
    "write in a fan-out": [4, writing((id, seconds) => Fanout.all([db.write(insert(id, 1, seconds)), read]))],
    transaction: [
      7,
      ledger ? committing((id, seconds) => Effect.as(transaction(id, seconds), true)) : writing(transaction)
    ],
    "short transaction": [
      ledger ? 8 : 0,
      committing((id, seconds) => Effect.as(db.transaction(insert(id, 1, seconds)), true))
    ],
    batch: [4, ledger ? committing((id) => Effect.as(batch(id), true)) : writing(batch)],
    "state left behind": [2, limited(careless)],
    once: [ledger ? 10 : 0, once],
    session: [3, session]
  }
}
