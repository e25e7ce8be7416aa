// The server as root sees it, through bare mysql2 and past the proxy.
import type { LocalServer } from "@effect-fanout/mysql/testing"
import { Effect, Logger, Redacted, type Scope } from "effect"
import * as mysql from "mysql2/promise"
import { annotationOf } from "../edition.js"
import type { Found, FoundKey } from "./writeLog.js"

/** A connection of the application that is running a statement, or has a transaction open. */
export interface Busy {
  readonly id: number
  readonly seconds: number
  readonly sql: string | null
}

// `writes` has no unique key, so that a write that is sent twice shows.
const schema = `
  DROP TABLE IF EXISTS writes, counters, gate, numbers, fanout_ledger;
  CREATE TABLE writes (id INT NOT NULL, parts INT NOT NULL, once_key INT);
  CREATE TABLE counters (id INT PRIMARY KEY, n INT NOT NULL);
  CREATE TABLE gate (id INT PRIMARY KEY);
  CREATE TABLE numbers (n INT PRIMARY KEY);
  INSERT INTO gate VALUES (1);
  INSERT INTO numbers WITH RECURSIVE up (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up WHERE n < 499) SELECT n FROM up;
  INSERT INTO counters SELECT n, 0 FROM numbers WHERE n < 4`

/** What it takes to see who holds a row lock. */
const grants = {
  mariadb: "GRANT PROCESS ON *.* TO app",
  mysql: "GRANT SELECT ON performance_schema.* TO app"
}

export class Witness {
  /** The threads that have held the gate: one for each run of the server. */
  readonly gateKeepers = new Set<number>()
  /** Connections whose cancel the library reported as unconfirmed. Only their statements may run on. */
  private readonly unconfirmed = new Set<unknown>()
  warnings = 0
  private link: mysql.Connection | undefined
  private gate: mysql.Connection | undefined

  static make(server: LocalServer.LocalServer): Effect.Effect<Witness, never, Scope.Scope> {
    return Effect.acquireRelease(Effect.succeed(new Witness(server)), (witness) =>
      Effect.sync(() => witness.leave())
    ).pipe(Effect.tap((witness) => witness.attend(`${schema}; ${grants[server.flavor]}`)))
  }

  private constructor(private readonly server: LocalServer.LocalServer) {}

  readonly logger: Logger.Logger<unknown, void> = Logger.make((entry) => {
    if (!String(entry.message).includes("unconfirmed")) return
    this.warnings++
    this.unconfirmed.add(annotationOf(entry, "connection"))
  })

  /** Crashes the server, and starts it again. */
  readonly restart: Effect.Effect<void> = Effect.gen(this, function* () {
    yield* this.server.kill
    this.leave()
    this.unconfirmed.clear()
    yield* Effect.orDie(this.server.start)
    yield* this.attend("DO 0")
  })

  readonly killWriters: Effect.Effect<void> = Effect.gen(this, function* () {
    const writers = yield* this.ask<Pick<Busy, "id">>(
      "SELECT id AS id FROM information_schema.processlist WHERE user = 'app' AND info RLIKE '^(INSERT|UPDATE|COMMIT)'"
    )
    // One that has gone by now is an error.
    for (const { id } of writers) yield* Effect.exit(this.ask(`KILL CONNECTION ${id}`))
  })

  /** A read of the gate whose cancel was unconfirmed never ends by itself, and a backup's lock would wait for it. */
  readonly killUnconfirmed: Effect.Effect<void> = Effect.gen(this, function* () {
    const readers = yield* this.ask<Pick<Busy, "id">>(
      "SELECT id AS id FROM information_schema.processlist WHERE user = 'app' AND info LIKE '%FROM gate%' AND time >= 1"
    )
    for (const { id } of readers) if (this.unconfirmed.has(id)) yield* Effect.exit(this.ask(`KILL QUERY ${id}`))
  })

  /**
   * One round trip, which ends at once while the server is down. It sleeps, since MariaDB can stall a KILL together with
   * every SLEEP, and still answer a ping.
   */
  readonly ping: Effect.Effect<unknown> = Effect.exit(Effect.promise(async () => this.gate?.query("DO SLEEP(0.0002)")))

  /** Holds up every write and every COMMIT, as a backup does. */
  readonly lock: Effect.Effect<void> = Effect.asVoid(this.ask("FLUSH TABLES WITH READ LOCK"))
  readonly unlock: Effect.Effect<void> = Effect.asVoid(this.ask("UNLOCK TABLES"))

  readOnly(on: boolean): Effect.Effect<void> {
    return Effect.asVoid(this.ask(`SET GLOBAL read_only = ${on ? "ON" : "OFF"}`))
  }

  /** Leaves out the connections that were reported as unconfirmed. */
  readonly busy: Effect.Effect<ReadonlyArray<Busy>> = Effect.map(
    this.ask<Busy>(
      `SELECT id AS id, time AS seconds, info AS \`sql\` FROM information_schema.processlist
       WHERE user = 'app' AND (info IS NOT NULL OR id IN (SELECT trx_mysql_thread_id FROM information_schema.innodb_trx))`
    ),
    (threads) => threads.filter(({ id }) => !this.unconfirmed.has(id))
  )

  readonly writes: Effect.Effect<ReadonlyArray<Found>> = this.ask(
    "SELECT id, COUNT(*) AS copies, MAX(parts) AS parts FROM writes GROUP BY id"
  )

  readonly keys: Effect.Effect<ReadonlyArray<FoundKey>> = this.ask(
    "SELECT once_key AS `key`, COUNT(*) AS copies, MAX(id) AS id FROM writes WHERE once_key >= 0 GROUP BY once_key"
  )

  private ask<A>(sql: string): Effect.Effect<ReadonlyArray<A>> {
    return Effect.promise(async () => (await this.link?.query(sql))?.[0] as Array<A>)
  }

  /** Locks the gate, so that a read of it runs until it is killed. */
  private attend(first: string): Effect.Effect<void> {
    const connect = async () => {
      const link = await mysql.createConnection({ uri: Redacted.value(this.server.rootUrl), multipleStatements: true })
      return link.on("error", () => {})
    }
    return Effect.promise(async () => {
      this.link = await connect()
      await this.link.query(first)
      this.gate = await connect()
      this.gateKeepers.add(this.gate.threadId)
      await this.gate.query("BEGIN; SELECT id FROM gate WHERE id = 1 FOR UPDATE")
    })
  }

  private leave(): void {
    this.link?.destroy()
    this.gate?.destroy()
  }
}
