// Arbitrary scenarios. The first choice of each list is the tamest, since that is the one a failure shrinks to.
import type { FakeServer } from "@effect-fanout/core/testing"
import { FastCheck as fc } from "effect"
import type {
  Crowd,
  Faults,
  Host,
  Outage,
  Policy,
  Pool,
  Scenario,
  SessionStep,
  Sql,
  Step,
  Target,
  Trouble
} from "./scenario.js"

const oneOf = <const A>(...choices: Array<A>) => fc.constantFrom<A>(...choices)
const list = <A>(item: fc.Arbitrary<A>, minLength: number, maxLength: number) =>
  fc.array(item, { minLength, maxLength, size: "max" })
const weighted = <A>(...choices: Array<readonly [number, fc.Arbitrary<A>]>) =>
  fc.oneof({ withCrossShrink: true }, ...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })))
/** Half of the schedules lack each kind of fault, so that the other kinds get far enough to matter. */
const sometimes = <A>(item: fc.Arbitrary<A>) => weighted<Array<A>>([1, fc.constant([])], [1, list(item, 1, 4)])

/** Few and round, so that answers, KILLs and deadlines often land on one tick. */
const time = oneOf(0, 1, 5, 5, 10, 10, 15, 20, 30, 50)
const budget = oneOf(10, 5, 15, 20, 20, 30, 40, 60, 200, 0, 1, 9.5)
const maybeBudget = weighted<number | null>([1, fc.constant(null)], [2, budget])
const target = oneOf<Target>("first", "first", "first", "first", "first", "first", "second", "tenant")

const policy = oneOf<Policy>(
  { _tag: "cancel" },
  { _tag: "cancel", budget: 10 },
  { _tag: "cancel", budget: 400 },
  { _tag: "drain" },
  { _tag: "drain", budget: 10 },
  { _tag: "close" }
)

const stalls: Array<Trouble> = [
  { delay: Infinity },
  { replyDelay: 5 },
  { replyDelay: 20 },
  { replyDelay: Infinity },
  { drop: "statement" },
  { drop: "reply" }
]

const trouble = oneOf<Trouble>(
  ...stalls,
  { error: 1062 },
  { error: 1205 },
  { error: 1213 },
  { error: 1213, delay: 5 },
  { onKill: "lie" },
  { onKill: "lie", delay: 100 },
  { onKill: "ignore" },
  { undoDelay: 5 },
  { undoDelay: 70 },
  { rowDelay: 5 },
  { transactional: false },
  { transactional: false, delay: 30 },
  { sendDelay: 20 },
  { error: 3100, outcome: "applied" },
  { error: 1030, outcome: "applied" },
  { error: 1205, outcome: "rolledBack" },
  { error: 1213, outcome: "rolledBack", delay: 10 }
)

const commitTrouble = oneOf<Trouble>(
  {},
  ...stalls,
  { drop: "reply" },
  { delay: 30 },
  { delay: 30, drop: "reply" },
  { delay: 150, onKill: "survive" },
  { sendDelay: 30 },
  { sendDelay: 150 },
  { error: 3100, outcome: "applied" },
  { error: 3100, outcome: "rolledBack" },
  { error: 1213 }
)

const sqlOf = (text: fc.Arbitrary<Sql["text"]>, rows: fc.Arbitrary<number>, pipeline = oneOf(false, false, true)) =>
  fc.record<Sql>({
    text,
    via: oneOf("declared", "declared", "atomic", "plain"),
    delay: time,
    rows,
    troubles: weighted<Array<Trouble>>([1, fc.constant([])], [1, list(trouble, 1, 2)]),
    cleanup: weighted<Policy | null>([4, fc.constant(null)], [1, policy]),
    pipeline
  })

const select = oneOf<Sql["text"]>("select")
const sql = sqlOf(
  weighted([8, select], [9, oneOf("insert")], [3, oneOf("ddl", "ddl", "begin", "autocommit", "variable", "variable")]),
  oneOf(1, 1, 0, 3, 6)
)
const read = sqlOf(select, oneOf(1, 3))
/** The longest result fills a stream's buffer, so that the server is paused. */
const streamed = sqlOf(select, weighted([15, oneOf(3, 0, 6, 40)], [1, oneOf(1300)]))

const tag = oneOf
const sessionStep = weighted<SessionStep>(
  [4, fc.record({ _tag: tag("send", "send", "run"), sql })],
  [3, fc.record({ _tag: tag("reap", "await", "wait", "abandon") })],
  [2, fc.record({ _tag: tag("poll", "pause"), time })]
)

const statementOf = (one: fc.Arbitrary<Sql>) => fc.record({ _tag: tag("statement"), on: target, sql: one })
const mode = oneOf("all", "all", "settled", "stream")
const concurrency = oneOf(null, null, null, 1, 2)

const pipelinedRead = sqlOf(select, oneOf(1, 3), oneOf(true)).map((one): Sql => ({ ...one, via: "declared" }))
const pipelined = fc.record({
  _tag: tag("fanout"),
  mode,
  concurrency,
  within: maybeBudget,
  steps: list(statementOf(pipelinedRead), 2, 5)
})

/** Reads of one round trip, of which some are given up while the others are still wanted. */
const partlyWanted = fc
  .tuple(list(fc.tuple(pipelinedRead, oneOf(200, 200, 1, 5, 15)), 2, 5), fc.boolean(), fc.boolean())
  .map(([reads, inTransaction, survives]): Step => {
    const steps = reads.map(([sql, time]): Step => {
      // The server goes on to the next read only if the KILL does not fail this one.
      const troubles: Sql["troubles"] = survives && time < 200 ? [{ onKill: "lie" }] : sql.troubles
      const read: Step = { _tag: "statement", on: "first", sql: { ...sql, troubles, cleanup: null } }
      return { _tag: "interrupt", time, body: read }
    })
    const body: Step = { _tag: "fanout", mode: "settled", concurrency: null, within: null, steps }
    return inTransaction ? { _tag: "transaction", on: "first", isolation: null, key: null, body } : body
  })

const key = oneOf(null, null, "a", "a", "b")
const tameWrite = sqlOf(oneOf("insert"), oneOf(1)).map((one): Sql => ({ ...one, troubles: [] }))
/** A transaction that gets as far as its COMMIT. */
const checkout = fc.record({
  _tag: tag("transaction"),
  on: oneOf("first"),
  isolation: fc.constant(null),
  key,
  body: statementOf(tameWrite)
})
const anyDdl = sqlOf(oneOf("ddl"), oneOf(1))
const failedImplicitCommit = anyDdl.map((one): Sql => ({ ...one, troubles: [{ error: 1205, outcome: "rolledBack" }] }))
/** A write, and then DDL that commits it. */
const migration = fc
  .tuple(tameWrite, fc.oneof(anyDdl, failedImplicitCommit), tameWrite, fc.boolean())
  .map(([first, ddl, last, ignoreErrors]): Step => {
    const steps = [first, ddl, last].map((sql): Step => ({ _tag: "statement", on: "first", sql }))
    return {
      _tag: "transaction",
      on: "first",
      isolation: null,
      key: null,
      body: { _tag: "sequence", steps, ignoreErrors }
    }
  })

/** A transaction whose body gives up on a write, and ends well all the same. */
const impatient = fc.tuple(tameWrite, oneOf("deadline", "interrupt")).map(([sql, _tag]): Step => {
  const write: Step = { _tag: "statement", on: "first", sql: { ...sql, delay: 20, cleanup: { _tag: "drain" } } }
  const body: Step = { _tag: "sequence", steps: [{ _tag, time: 10, body: write }], ignoreErrors: true }
  return { _tag: "transaction", on: "first", isolation: null, key: null, body }
})

/** A migration whose caller leaves during its DDL. */
const cutMigration = anyDdl.map((one): Step => {
  const ddl: Step = { _tag: "statement", on: "first", sql: { ...one, delay: 30, cleanup: null } }
  return {
    _tag: "deadline",
    time: 10,
    body: { _tag: "transaction", on: "first", isolation: null, key: null, body: ddl }
  }
})

const batch = fc.record({
  _tag: tag("batch"),
  on: oneOf("first"),
  sqls: list(fc.oneof(tameWrite, sqlOf(oneOf("insert", "select"), oneOf(1))), 1, 3)
})
const batchCheckout = fc.record({
  _tag: tag("transaction"),
  on: oneOf("first"),
  isolation: fc.constant(null),
  key: fc.constant(null),
  body: batch
})

const leaf = weighted<Step>(
  [14, statementOf(sql)],
  [2, checkout],
  [1, batch],
  [2, batchCheckout],
  [1, pipelined],
  [2, partlyWanted],
  [1, fc.oneof(migration, migration, cutMigration)],
  [1, impatient],
  [2, fc.record({ _tag: tag("stream"), on: target, sql: streamed, take: oneOf(null, null, 1, 4), pace: time })],
  [2, fc.record({ _tag: tag("hedge"), after: time, first: read, second: read })],
  [2, fc.record({ _tag: tag("session"), on: target, steps: list(sessionStep, 1, 6) })],
  [1, fc.record({ _tag: tag("sleep"), time })],
  [1, fc.record({ _tag: tag("fail") })]
)

/** Goes on after an error, which in a transaction may have undone what came before. */
const heedless = fc.record({ _tag: tag("sequence"), steps: list(leaf, 2, 3), ignoreErrors: fc.constant(true) })

const around = (body: fc.Arbitrary<Step>) => {
  const steps = list(body, 1, 3)
  const isolation = oneOf(null, null, null, "serializable")
  return weighted<Step>(
    [6, leaf],
    [4, fc.record({ _tag: tag("sequence"), steps, ignoreErrors: fc.boolean() })],
    [5, fc.record({ _tag: tag("fanout"), mode, concurrency, within: maybeBudget, steps: list(body, 1, 4) })],
    [4, fc.record({ _tag: tag("deadline", "deadline", "interrupt"), time: budget, body })],
    [3, fc.record({ _tag: tag("transaction"), on: target, isolation, key, body })],
    [2, fc.record({ _tag: tag("transaction"), on: target, isolation, key, body: heedless })],
    [2, fc.record({ _tag: tag("optional"), within: maybeBudget, body })],
    [2, fc.record({ _tag: tag("concurrent", "race"), steps })],
    [1, fc.record({ _tag: tag("ensuring"), body, finalizer: leaf })],
    [1, fc.record({ _tag: tag("fork"), daemon: fc.boolean(), time, body })]
  )
}

const shallow = around(around(leaf))
const step = weighted<Step>([1, shallow], [2, around(shallow)], [1, around(around(shallow))])

const commandFault = oneOf({}, {}, { delay: 5 }, { delay: 20 }, { delay: Infinity }, { drop: true }, { error: 1040 })

const answered = (count: number) => Array.from({ length: count }, (): Trouble => ({}))
const inquiryTrouble = oneOf<Trouble>({ delay: 5 }, { delay: 30 }, { sendDelay: 30 }, { error: 1213 }, ...stalls)
/** Setting a ledger up takes eight statements. Each round ends with enough that are answered to resolve a COMMIT. */
const inquiries = fc
  .tuple(oneOf(8, 8, 9, 10, 11, 12, 0, 4), sometimes(inquiryTrouble))
  .map(([before, troubles]) => (troubles.length === 0 ? [] : [...answered(before), ...troubles, ...answered(8)]))

const faults = fc.record<Faults>({
  outages: sometimes(
    fc.record<Outage>({
      at: oneOf(0, 1, 5, 10, 15, 20, 25, 30, 40, 60, 100, 200),
      server: oneOf(0, 0, 0, 1),
      kind: oneOf("cut", "unnoticedCut", "silence", "down", "restart", "readOnly", "switchover"),
      lasts: oneOf(5, 20, 100, 500, 1500)
    })
  ),
  kills: sometimes(
    fc.record({
      delay: oneOf(0, 0, 5, 20, 150),
      ackDelay: oneOf(0, 0, 5, 20, 150),
      fate: oneOf(undefined, undefined, "lost", "refused", "doubt")
    })
  ),
  connects: sometimes(commandFault),
  upkeep: sometimes(commandFault),
  controls: sometimes(oneOf<Trouble>({}, {}, {}, { delay: 5 }, { delay: 10 }, { error: 1205 }, ...stalls)),
  commits: sometimes(commitTrouble),
  inquiries
})

const pool = fc.record<Pool>({
  maxConnections: oneOf(4, 1, 2, 2, 3),
  maxWaiting: oneOf(100, 100, 100, 2, 0),
  maxRows: oneOf(Infinity, Infinity, 4),
  connectTimeout: oneOf(100, 15),
  idleTimeout: oneOf(60_000, 60_000, 10),
  maxLifetime: oneOf(60_000, 60_000, 30),
  cleanupBudget: oneOf(100, 20, 400),
  cleanup: weighted<Policy>([4, oneOf({ _tag: "cancel" })], [1, policy]),
  rejectWhenOverloaded: oneOf(false, false, false, true),
  ledger: fc.boolean()
})

const host = fc.record<Host>({
  cancelMode: weighted<Host["cancelMode"]>([9, oneOf("kill")], [1, oneOf("none")]),
  multipleStatements: oneOf(true, true, true, false)
})

const crowd = fc.record<Crowd>({
  members: list(
    fc.record({
      width: oneOf(1, 1, 2, 3, 10),
      within: oneOf(null, 30, 30, 60, 100),
      tenant: oneOf(null, null, "a", "b"),
      writes: oneOf(false, false, true),
      pipeline: oneOf(false, false, true)
    }),
    1,
    3
  ),
  rounds: oneOf(6, 10, 16),
  every: oneOf(1, 2, 5, 10),
  delay: oneOf(5, 10)
})

const sound: Faults = { outages: [], kills: [], connects: [], upkeep: [], controls: [], commits: [], inquiries: [] }

/** A few callers with a program each, the faults that they meet, and the limits of their pools. */
const mixed = fc.record<Scenario>({
  // A late caller finds connections that must be pinged, or a server that is known to be down.
  callers: list(fc.record({ at: oneOf(0, 0, 0, 0, 5, 10, 20, 50, 750, 1200), step }), 1, 3),
  crowd: weighted<Crowd | null>([30, fc.constant(null)], [1, crowd]),
  host,
  faults,
  pool,
  shutdownAt: weighted<number | null>([4, fc.constant(null)], [1, oneOf(10, 0, 5, 15, 20, 30, 60)]),
  probe: oneOf(true, false, false),
  slice: oneOf(2048, 2048, 11, 17, 29, 64),
  seed: fc.nat(1000)
})

/** A crowd on a sound server, where it is known who must be served. */
const crowded = fc
  .tuple(mixed, crowd)
  .map(([rest, crowd]): Scenario => ({ ...rest, callers: [], crowd, faults: sound, shutdownAt: null }))

/** A steady trickle of callers beside a server that is away for longer than the pool needs to notice. */
const deserted = fc
  .tuple(mixed, oneOf("silence", "down"), oneOf(0, 30, 100), oneOf(30, 100), oneOf(10_000, 100))
  .map(([rest, kind, at, within, connectTimeout]): Scenario => {
    const members = [{ width: 2, within, tenant: null, writes: false, pipeline: false }]
    const outages = [{ at, server: 0, kind, lasts: 1500 } as const]
    const crowd = { members, rounds: 28, every: 50, delay: 5 }
    const pool = { ...rest.pool, connectTimeout }
    return { ...rest, callers: [], crowd, pool, faults: { ...sound, outages }, shutdownAt: null, probe: true }
  })

/** Twice the work that the pool can do, or more, for a second. */
const flooded = fc
  .tuple(mixed, oneOf(5, 4), oneOf(60, 100), fc.boolean())
  .map(([rest, every, within, writes]): Scenario => {
    const members = [{ width: 2, within, tenant: null, writes, pipeline: false }]
    const crowd = { members, rounds: 1000 / every, every, delay: 10 }
    const pool = { ...rest.pool, maxConnections: 2, maxWaiting: 100 }
    return { ...rest, callers: [], crowd, pool, faults: sound, shutdownAt: null }
  })

/** Transactions with a ledger, whose every COMMIT is in trouble. */
const ledgered = fc
  .tuple(
    mixed,
    list(fc.record({ at: oneOf(0, 0, 5, 20, 100), within: oneOf(null, null, 20, 60, 200), checkout }), 1, 4),
    list(fc.oneof(commitTrouble, oneOf<Trouble>({ sendDelay: 150 }, { sendDelay: 400 })), 1, 3),
    oneOf<FakeServer.KillFault | null>(null, { fate: "refused" }, { delay: 150 }),
    fc.boolean()
  )
  .map(([rest, checkouts, commits, kill, rough]): Scenario => {
    const callers = checkouts.map(({ at, checkout, within }) => {
      const step: Step = within === null ? checkout : { _tag: "deadline", time: within, body: checkout }
      return { at, step }
    })
    const others = rough ? rest.faults : { ...sound, inquiries: rest.faults.inquiries }
    const faults = { ...others, commits, ...(kill !== null && { kills: [kill] }) }
    return { ...rest, callers, faults, pool: { ...rest.pool, ledger: true, maxWaiting: 100 } }
  })

export const scenario: fc.Arbitrary<Scenario> = fc.oneof(
  { weight: 240, arbitrary: mixed },
  { weight: 40, arbitrary: ledgered },
  { weight: 8, arbitrary: crowded },
  { weight: 4, arbitrary: deserted },
  { weight: 1, arbitrary: flooded }
)
