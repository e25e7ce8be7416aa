// Makes a FakeServer behave as a scenario says.
import { FakeServer } from "@effect-fanout/core/testing"
import { Effect, type Scope } from "effect"
import { borrowerOf, type Call, type Journal } from "./journal.js"
import type { Outage, Scenario, Trouble } from "./scenario.js"

/** A row says whose it is and where it belongs. Those that a KILL made up have no place. */
export interface Row {
  readonly id: number
  readonly index: number | "killed"
}

const rowsOf = ({ id, sql }: Call): Array<Row> => Array.from({ length: sql.rows }, (_, index) => ({ id, index }))

const behavior = ({ onKill, ...rest }: Trouble, id: number): FakeServer.Behavior => ({
  ...rest,
  insertId: id,
  onKill: onKill === "lie" ? { insertId: id, rows: [{ id, index: "killed" } satisfies Row] } : onKill
})

/** No ledger can resolve a COMMIT that runs for ever and cannot be killed. */
const ending = (trouble: Trouble): Trouble => ({ ...trouble, ...(trouble.delay === Infinity && { delay: 700 }) })

/** DDL in a transaction, and the writes after it, are waited for however long they take, so they must be answered. */
const finite = (trouble: Trouble): Trouble => ({
  ...ending(trouble),
  ...(trouble.replyDelay === Infinity && { replyDelay: 700 })
})

const dealer = <A>(items: ReadonlyArray<A>) => {
  let dealt = 0
  return (): Partial<A> => items[dealt++ % items.length] ?? {}
}

export interface Server {
  readonly fake: FakeServer.FakeServer
  readonly suffer: (outage: Outage) => Effect.Effect<void>
  /** Ends every fault, for good. */
  readonly recover: Effect.Effect<void>
}

export const makeServer = (
  { faults, host, pool }: Scenario,
  journal: Journal
): Effect.Effect<Server, never, Scope.Scope> =>
  Effect.gen(function* () {
    const [control, upkeep] = [dealer(faults.controls), dealer(faults.upkeep)]
    const commit = faults.commits.length > 0 ? dealer(faults.commits) : control
    const script: FakeServer.Script = ({ params: [id], sql }, session) => {
      const call = journal.calls.get(id as number)
      if (call === undefined)
        return behavior(sql !== "COMMIT" ? control() : pool.ledger ? ending(commit()) : commit(), 0)
      call.leftBy = session.get("holder")
      if (call.session !== undefined || call.sql.text === "variable") session.set("holder", borrowerOf(call))
      const rows = call.sql.text === "select" ? rowsOf(call) : undefined
      const [top] = call.levels
      if (top !== undefined && call.sql.text === "ddl") top.ranDdl = true
      if (top?.ranDdl === true && rows === undefined) call.trouble = finite(call.trouble)
      return { delay: call.sql.delay, rows, ...behavior(call.trouble, call.id) }
    }
    const waiting: FakeServer.Script = (statement, session) => ({
      ...script(statement, session),
      diagnosis: { _tag: "RowLock", schema: "app", table: String(statement.id), blocker: undefined }
    })
    const fake = yield* FakeServer.make({ ...host, script: [[() => true, waiting]] })
    const [kill, connect, inquiry] = [dealer(faults.kills), dealer(faults.connects), dealer(faults.inquiries)]
    const ledger = () => behavior(inquiry(), 0)
    const misbehave = fake.faults({ kill, connect, ledger, ping: upkeep, reset: upkeep, use: upkeep })
    yield* misbehave
    const unnoticed: Array<FakeServer.Connection> = []
    const start = {
      silence: fake.silence,
      down: fake.down,
      restart: fake.restart,
      readOnly: fake.faults({ readOnly: true }),
      switchover: fake.switchover,
      cut: fake.cut(),
      unnoticedCut: Effect.zipRight(
        Effect.map(fake.connections, (open) => unnoticed.push(...open)),
        fake.cut({ unnoticed: true })
      )
    }
    const suffer = ({ at, kind, lasts }: Outage) =>
      Effect.gen(function* () {
        yield* Effect.delay(start[kind], at)
        if (kind === "readOnly") yield* Effect.delay(fake.faults({ readOnly: false }), lasts)
        if (kind === "silence" || kind === "down") yield* Effect.delay(Effect.zipRight(fake.heal, misbehave), lasts)
      })
    // Only TCP keepalive ends the wait for a statement that is left to finish.
    const keepalive = Effect.suspend(() => Effect.forEach(unnoticed, ({ id }) => fake.cut({ connection: id })))
    return { fake, suffer, recover: Effect.zipRight(fake.heal, Effect.asVoid(keepalive)) }
  })
