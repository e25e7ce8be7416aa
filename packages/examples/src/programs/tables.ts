// The scenarios' data. The tables are TEMPORARY, so they are safe on any database and go with their session.
import { Database, Deadline, type Session } from "@effect-fanout/core"
import { Effect, type Scope } from "effect"

export type Item = {
  readonly id: number
  readonly title: string
  readonly qty: number
}

export const items: ReadonlyArray<Item> = [
  { id: 1, title: "Чай", qty: 7 },
  { id: 2, title: "Кофе", qty: 4 },
  { id: 3, title: "Мёд", qty: 0 }
]

type Opened = Effect.Effect<Session.Session, Error, Database.Database | Scope.Scope>

/** A session with no table. */
export const plainSession: Opened = Effect.flatMap(Database.Database, (db) => db.session).pipe(
  Deadline.within("2 seconds")
)

/** A session that has the table `stock`. */
export const stockSession: Opened = Effect.gen(function* () {
  const db = yield* Database.Database
  const session = yield* db.session
  yield* session.run(
    db`CREATE TEMPORARY TABLE stock (id INT PRIMARY KEY, title VARCHAR(40), qty INT) CHARACTER SET utf8mb4`
  )
  yield* session.run(db`INSERT INTO stock ${db.insert(items)}`)
  return session
}).pipe(Deadline.within("2 seconds"))

/** A session that has the table `orders`. */
export const ordersSession: Opened = Effect.gen(function* () {
  const db = yield* Database.Database
  const session = yield* db.session
  yield* session.run(db`CREATE TEMPORARY TABLE orders (id INT PRIMARY KEY, status VARCHAR(10))`)
  yield* session.run(db`INSERT INTO orders VALUES (101, 'paid'), (102, 'paid'), (103, 'draft')`)
  return session
}).pipe(Deadline.within("2 seconds"))
