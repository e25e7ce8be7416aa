// Spans as an OpenTelemetry exporter gets them.
import { Fanout } from "@effect-fanout/core"
import * as Tracer from "@effect/opentelemetry/Tracer"
import { Statement } from "@effect/sql"
import { describe, expect, it } from "@effect/vitest"
import { SpanKind, SpanStatusCode } from "@opentelemetry/api"
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base"
import { Effect, Layer, Redacted, Stream } from "effect"
import { eventually, flavor, onEffect4, type Untyped } from "./support/index.js"
import { expire, makeDatabase, shop } from "./support/shop.js"

/** Runs an effect under a span named `request`, and gives its exit once every span that was started is exported. */
const traced = (effect) =>
  Effect.gen(function* () {
    const exporter = new InMemorySpanExporter()
    const processor = new SimpleSpanProcessor(exporter)
    let started = 0
    processor.onStart = () => void started++
    const tracer = new BasicTracerProvider({ spanProcessors: [processor] }).getTracer("test")
    const layer = Layer.provide(Tracer.layerWithoutOtelTracer, Layer.succeed(Tracer.OtelTracer, tracer))
    const exit = yield* effect.pipe(Effect.withSpan("request"), Effect.provide(layer), Effect.exit)
    const unended = Effect.sync(() => started - exporter.getFinishedSpans().length)
    yield* eventually(unended, (count) => count === 0)
    const spans = exporter.getFinishedSpans()
    const pathOf = (span) => {
      const parent = spans.find((other) => other.spanContext().spanId === span.parentSpanContext?.spanId)
      const name = span.name === "fanout.branch" ? `[${span.attributes["fanout.branch"]}]` : span.name
      return parent === undefined ? name : `${pathOf(parent)} > ${name}`
    }
    return {
      exit,
      paths: spans.map(pathOf).sort(),
      at: (path) => spans.find((span) => pathOf(span) === path),
      text: JSON.stringify(spans.map(({ attributes, events, name, status }) => [name, attributes, events, status]))
    }
  })

it.scoped("a fan-out has a span for itself, each branch, each statement and each wait for the pool", () =>
  Effect.gen(function* () {
    const { db, proxy, site } = yield* shop({ maxConnections: 1, spanAttributes: { team: "shop" } })
    yield* db`SELECT 1`
    const { at, exit, paths } = yield* traced(
      Fanout.all({
        first: db.query(db`SELECT qty FROM stock WHERE id = ${1}`),
        second: db.query(db`SELECT qty FROM stock WHERE id = ${2}`),
        plain: db`SELECT qty FROM stock WHERE id = ${3}`
      })
    )
    expect(exit._tag).toBe("Success")
    // After a quiet second the first one waits too, for a ping.
    expect(paths.filter((path) => !path.endsWith("[first] > sql.execute > fanout.pool.wait"))).toEqual([
      "request",
      "request > fanout",
      "request > fanout > [first]",
      "request > fanout > [first] > sql.execute",
      "request > fanout > [plain]",
      "request > fanout > [plain] > sql.execute",
      "request > fanout > [plain] > sql.execute > fanout.pool.wait",
      "request > fanout > [second]",
      "request > fanout > [second] > sql.execute",
      "request > fanout > [second] > sql.execute > fanout.pool.wait"
    ])
    expect(at("request > fanout").attributes).toEqual({ "fanout.branches": 3 })
    for (const branch of ["first", "plain"]) {
      const { attributes, kind, status } = at(`request > fanout > [${branch}] > sql.execute`)
      expect([kind, status.code]).toEqual([SpanKind.CLIENT, onEffect4 ? SpanStatusCode.UNSET : SpanStatusCode.OK])
      expect(attributes).toEqual({
        "db.system.name": flavor,
        "db.namespace": site.name,
        [onEffect4 ? "effect.sql.method" : "db.operation.name"]: "execute",
        "db.query.text": "SELECT qty FROM stock WHERE id = ?",
        "server.address": proxy.host,
        "server.port": proxy.port,
        team: "shop"
      })
    }
  })
)

it.scoped("a missed deadline ends the spans of running and queued branches, and adds those of the clean-ups", () =>
  Effect.gen(function* () {
    const { db, lock, running, take } = yield* shop({ maxConnections: 2 })
    yield* lock(1)
    const work = Fanout.all({
      tuned: db.write(take(1)),
      transaction: db.transaction(take(1)),
      queued: Effect.zipRight(running(2), db.write(take(2)))
    })
    const queued = eventually(db.stats, ({ inUse, waiting }) => inUse === 2 && waiting === 1)
    const { at, exit, paths } = yield* traced(expire(work, queued))
    expect(exit._tag).toBe("Success")

    const cleanups = paths.filter((path) => path.endsWith("fanout.cleanup"))
    expect(cleanups).toEqual([
      "request > fanout > [transaction] > sql.transaction > sql.execute > fanout.cleanup",
      "request > fanout > [tuned] > sql.execute > fanout.cleanup"
    ])
    for (const path of cleanups) {
      expect(at(path).attributes).toEqual({
        "fanout.cleanup.policy": "cancel",
        "fanout.cleanup.result": "cancelled",
        "fanout.diagnosis": "Unknown"
      })
    }
    for (const path of ["[tuned]", "[tuned] > sql.execute", "[queued] > sql.execute > fanout.pool.wait"]) {
      expect(at(`request > fanout > ${path}`).attributes, path).toMatchObject({
        [onEffect4 ? "effect.fiber.interrupted" : "status.interrupted"]: true
      })
    }
    expect(at("request > fanout > [transaction] > sql.transaction")).toMatchObject({
      attributes: { "db.system.name": flavor },
      events: [{ name: "db.transaction.rollback" }]
    })
  })
)

describe("no span holds a bound value or a password", () => {
  const secret = "ann@example.com"
  const ways = {
    "the tuned path": (db, statement) => Fanout.all([db.write(statement)]),
    "a plain statement in a fan-out": (_, statement) => Fanout.all([statement]),
    "a plain statement": (_, statement) => statement,
    ".raw": (_, statement) => statement.raw,
    ".values": (_, statement) => statement.values,
    ".unprepared": (_, statement) => statement.unprepared,
    ".stream": (_, statement) => Stream.runDrain(statement.stream),
    "db.stream": (db, statement) => Stream.runDrain(db.stream(statement)),
    "a transaction": (db, statement) => db.transaction(statement),
    "a session": (db, statement) =>
      Effect.scoped(Effect.flatMap(db.session, (session: Untyped) => session.run(statement))),
    "a transformer": (db, statement) => Statement.withTransformer(db.write(statement), (same) => Effect.succeed(same))
  }

  it.scoped.each(["prepared", "text"])("when the server's error quotes the value, under the %s protocol", (protocol) =>
    Effect.gen(function* () {
      const { db, site } = yield* shop({ protocol })
      yield* site.admin("CREATE TABLE users (email VARCHAR(50) PRIMARY KEY)")
      const insert = db`INSERT INTO users VALUES (${secret})`
      const done = yield* traced(Effect.zipRight(insert, Fanout.all([db.query(db`SELECT ${secret}`)])))
      expect(done.exit._tag).toBe("Success")
      expect(done.text).not.toContain(secret)

      const refused = [
        [1062, insert],
        [1366, db`INSERT INTO orders VALUES (${secret})`],
        ...(protocol === "text" ? [[1064, db`SELECT 1 FROM ${secret}`]] : [])
      ]
      for (const [errno, statement] of refused) {
        for (const [way, run] of Object.entries(ways)) {
          const { at, exit, text } = yield* traced(run(db, statement))
          const quoted = expect.stringContaining(secret)
          expect(yield* Effect.flip(exit), way).toMatchObject({ serverMessage: quoted, cause: { sqlMessage: quoted } })
          expect(at("request"), way).toMatchObject({
            status: { code: SpanStatusCode.ERROR, message: expect.stringContaining(`errno ${errno}`) },
            events: [{ name: "exception" }]
          })
          expect(text, way).not.toContain(secret)
          expect(text, way).not.toContain(site.password)
        }
      }
    })
  )

  it.scoped("and the server's text is recorded where it can quote no bound value", () =>
    Effect.gen(function* () {
      const { db } = yield* shop()
      expect((yield* traced(db`SELECT 1 FORM stock`)).text).toContain("near 'stock'")
      const { text } = yield* traced(db`SELECT colour FROM stock WHERE id = ${secret}`)
      expect(text).toContain("Unknown column 'colour'")
      expect(text).not.toContain(secret)
    })
  )

  it.scoped("when the login is refused", () =>
    Effect.gen(function* () {
      const { site } = yield* shop()
      const url = Redacted.make(Redacted.value(site.url).replace(site.password, "wrong-password"))
      const db = yield* makeDatabase({ url, poolConfig: { allowPublicKeyRetrieval: true } })
      const { text } = yield* traced(Fanout.settled([db.query(db`SELECT 1`), db`SELECT 1`]))
      expect(text).toContain("errno 1045")
      expect(text).not.toContain("wrong-password")
    })
  )
})
