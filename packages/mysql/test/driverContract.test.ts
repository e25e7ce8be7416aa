import { it } from "@effect/vitest"
import { Effect, Redacted } from "effect"
import { type Backend, driverContract, sql } from "../../core/test/support/driverContract.js"
import { makeDriver } from "../src/internal/driver.js"
import { makeSettings } from "../src/internal/config/settings.js"
import { admin, connect, eventually, freshDatabase } from "./support/index.js"

const driverAt = (url: string) => Effect.flatMap(makeSettings({ url: Redacted.make(url) }), makeDriver)

const backend = Effect.gen(function* () {
  const db = yield* freshDatabase
  const url = Redacted.value(db.url)
  yield* db.admin(`
    CREATE TABLE items (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(20));
    INSERT INTO items VALUES (1, NULL), (2, NULL);
    CREATE TABLE numbers (n INT PRIMARY KEY);
    INSERT INTO numbers VALUES ${Array.from({ length: 1000 }, (_, index) => `(${index + 1})`)}`)

  // InnoDB rolls back the lighter transaction, whichever closes the cycle, so the rival changes more rows.
  const deadlock = Effect.gen(function* () {
    const rival = yield* connect(db.url)
    const contested = "UPDATE items SET name = 'rival' WHERE id = 2"
    for (const text of ["BEGIN", "DELETE FROM numbers", contested]) yield* rival.query(text)
    yield* Effect.forkScoped(rival.query(sql.gated))
    return contested
  })

  return {
    driver: yield* driverAt(url),
    denied: yield* driverAt(new URL("nope", url).href),
    schema: db.name,
    otherSchema: "information_schema",
    lock: db.lockRows("SELECT * FROM items WHERE id = 1 FOR UPDATE"),
    deadlock,
    stored: Effect.map(db.admin("SELECT name FROM items WHERE name IS NOT NULL ORDER BY name"), (rows) =>
      rows.map(({ name }) => name)
    ),
    running: Effect.map(db.running, (threads) => threads.map(({ id }) => id)),
    dropConnection: (id) => admin("KILL ?", [id]),
    eventually
  } satisfies Backend
})

driverContract(it.scopedLive, backend)
