import { Cluster, Database, Deadline, Fanout } from "@effect-fanout/core"
import { Context, Effect, Layer, Result, Schedule, Schema } from "effect"
import { NoSuchAccount, type Order, TooLittleMoney, type Transfer } from "./domain.js"

const make = Effect.gen(function* () {
  const { position, primary: db, replicas } = yield* Cluster.Cluster

  const move = Effect.fnUntraced(function* ({ cents, from, to }: Order) {
    // Both rows are locked in one order, so opposite transfers cannot deadlock.
    const accounts = yield* db<{ id: string; balance: number }>`
      SELECT id, balance FROM accounts WHERE id IN (${from}, ${to}) ORDER BY id FOR UPDATE`
    const payer = accounts.find(({ id }) => id === from)
    if (payer === undefined) return yield* new NoSuchAccount({ account: from })
    if (accounts.length < 2) return yield* new NoSuchAccount({ account: to })
    if (payer.balance < cents) return yield* new TooLittleMoney({ balance: payer.balance })

    yield* db`UPDATE accounts SET balance = balance - ${cents} WHERE id = ${from}`
    yield* db`UPDATE accounts SET balance = balance + ${cents} WHERE id = ${to}`
    const { insertId } = yield* db.write(db`INSERT INTO transfers ${db.insert({ payer: from, payee: to, cents })}`)
    return Number(insertId)
  })

  /** However often a payer sends one key, the money moves once, and each answer has that transfer's id. */
  const transfer = Effect.fn("Wallet.transfer")(function* (key: string, order: Order) {
    const id = yield* db
      .once(`transfer:${order.from}:${key}`, move(order), {
        result: Schema.Int,
        fingerprint: `${order.cents} to ${order.to}`
      })
      .pipe(Effect.retry({ while: Database.isRetryable, schedule: Schedule.jittered(Schedule.exponential(20)) }))
    return { id, position: yield* position }
  }, Deadline.within("3 seconds"))

  /** Three reads side by side on the replicas. Each sees the writes up to `after`, and perhaps later ones. */
  const statement = Effect.fn("Wallet.statement")(function* (account: string, after?: string) {
    const { accounts, latest, spent } = yield* Fanout.all(
      {
        accounts: replicas.read(
          (db) => db.query(db<{ balance: number }>`SELECT balance FROM accounts WHERE id = ${account}`),
          { after }
        ),
        latest: replicas.read(
          (db) =>
            db.query(db<Transfer>`SELECT id, payer AS "from", payee AS "to", cents FROM transfers
              WHERE payer = ${account} OR payee = ${account} ORDER BY id DESC LIMIT 20`),
          { after }
        ),
        spent: Fanout.optional(
          replicas.read(
            (db) =>
              db.query(
                db<{ cents: string | null }>`SELECT SUM(cents) AS cents FROM transfers WHERE payer = ${account}`
              ),
            { after }
          ),
          { within: "300 millis" }
        )
      },
      { within: "1 second" }
    )
    if (accounts[0] === undefined) return yield* new NoSuchAccount({ account })
    const total = Result.getOrNull(Result.map(spent, (rows) => Number(rows[0]?.cents ?? 0)))
    return { balance: accounts[0].balance, latest, spent: total }
  })

  return { transfer, statement, ready: Deadline.within(db.ready, "1 second") }
})

export class Wallet extends Context.Service<Wallet>()("wallet/Wallet", { make }) {
  static readonly layer = Layer.effect(Wallet, make)
}
