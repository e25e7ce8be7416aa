// A checkout that charges once, whatever becomes of its COMMIT and however often the customer sends it.
// The database needs the option `ledger: true`.
import { Database, Deadline } from "@effect-fanout/core"
import { Effect, Schema } from "effect"

export interface Checkout {
  /** The client makes it up, and sends the same one again when it has had no answer. */
  readonly key: string
  readonly account: number
  readonly cents: number
}

const Receipt = Schema.Struct({ payment: Schema.Number })

export const checkout = Effect.fn(function* ({ account, cents, key }: Checkout) {
  const db = yield* Database.Database
  const charge = Effect.gen(function* () {
    yield* db.write(db`UPDATE accounts SET cents = cents - ${cents} WHERE id = ${account}`)
    const { insertId } = yield* db.write(db`INSERT INTO payments ${db.insert({ account, cents })}`)
    return { payment: Number(insertId) }
  })

  // If the reply to COMMIT is lost, the ledger finds out what happened. A COMMIT that went through is a success.
  // One that did not is retryable, and can no longer go through later.
  return yield* db
    .once(`checkout:${account}:${key}`, charge, { result: Receipt, fingerprint: String(cents) })
    .pipe(Effect.retry({ while: Database.isRetryable, times: 3 }), Deadline.within("5 seconds"))
})
