import type { Reactivity } from "@effect/experimental/Reactivity"
import type { Database } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { LocalServer } from "@effect-fanout/mysql/testing"
import { Effect, type Redacted, type Scope } from "effect"
import type { Item } from "../programs/tables.js"

interface Shop {
  readonly url: Redacted.Redacted<string>
  /** Another client, to look at the server from outside. */
  readonly observer: Database.Database
}

/** A throwaway server with a real table `stock`, some of whose rows another client keeps locked. */
export const shop = (
  items: ReadonlyArray<Item>,
  locked: ReadonlyArray<number>
): Effect.Effect<Shop, Error, Scope.Scope | Reactivity> =>
  Effect.gen(function* () {
    const { url } = yield* LocalServer.make()
    const observer = yield* Mysql.make({ url })
    yield* observer`CREATE TABLE stock (id INT PRIMARY KEY, title VARCHAR(40), qty INT)`
    yield* observer`INSERT INTO stock ${observer.insert(items)}`
    const rival = yield* observer.session
    yield* rival.run(observer`SET autocommit = 0`)
    for (const id of locked) yield* rival.run(observer`SELECT qty FROM stock WHERE id = ${id} FOR UPDATE`)
    return { url, observer }
  })

/** How many statements on `stock` the server is running. */
export const running = (observer: Database.Database): Effect.Effect<number, Error> =>
  Effect.map(
    observer`SELECT id FROM information_schema.processlist WHERE info LIKE '%stock%' AND id <> CONNECTION_ID()`,
    (threads) => threads.length
  )
