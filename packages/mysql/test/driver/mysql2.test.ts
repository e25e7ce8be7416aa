// What internal/wire/ assumes of mysql2 beyond its documentation. Run this first when mysql2's version changes.
import { describe, expect, it } from "@effect/vitest"
import { Effect, Redacted } from "effect"
import Mysql2 from "mysql2"
import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { Duplex } from "node:stream"
import { ConnectionConfig } from "../../src/internal/wire/connectionConfig.js"
import { flavor, server, type Untyped } from "../support/index.js"

/** Gives the test a bare connection, and `call`, which waits for the callback of the command that `start` makes. */
const assume = (name: string, test: (connection: Untyped, call: Untyped) => unknown, options = {}) =>
  it.scopedLive(name, () =>
    Effect.gen(function* () {
      const uri = Redacted.value(server.rootUrl)
      const connection: Untyped = Mysql2.createConnection({ uri, multipleStatements: true, ...options })
      yield* Effect.addFinalizer(() => Effect.sync(() => connection.on("error", () => {}).stream.destroy()))
      connection.greeting = yield* Effect.promise(() => new Promise((resolve) => connection.once("connect", resolve)))
      const call = (start) => new Promise((resolve) => start((error, result) => resolve(error ?? result)))
      yield* Effect.promise(async () => test(connection, call))
    })
  )

/** Calls `seen` with the step that is about to take each packet. */
const watch = (command, seen) => {
  const { execute } = command
  command.execute = (packet, connection) => {
    if (packet)
      seen(
        ["resultsetHeader", "fieldsEOF", "row"].find((step) => command.next === command[step]),
        packet
      )
    return execute.call(command, packet, connection)
  }
  return command
}

it("the package allows only the minor version that is tested", () => {
  const { version } = createRequire(import.meta.url)("mysql2/package.json")
  const { dependencies } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"))
  expect(dependencies.mysql2).toMatch(`~${version.replace(/\d+$/, "")}`)
})

it("ConnectionConfig reads options without connecting", () => {
  expect(new ConnectionConfig({ charset: "UTF8MB4_BIN" }).charsetNumber).toBe(46)
  expect(() => new ConnectionConfig({ charset: "none" })).toThrow()
  expect(() => ConnectionConfig.getSSLProfile("none")).toThrow()
})

describe("a connection", () => {
  assume("shows its greeting, socket, encoding, capabilities and latest status", async (connection, call) => {
    expect(connection.greeting).toMatchObject({ connectionId: connection.threadId, serverVersion: expect.any(String) })
    expect(connection.stream).toBeInstanceOf(Duplex)
    expect(connection.clientEncoding).toBe("utf8")
    expect((connection.serverCapabilityFlags & (1 << 27)) !== 0).toBe(flavor === "mysql")
    await call((done) => connection.query("BEGIN", done))
    expect(connection.serverStatus & 1).toBe(1)
  })

  assume(
    "has a queue of packets to inflate, if it is compressed",
    ({ inflateQueue }) => {
      expect(inflateQueue).toMatchObject({ _running: expect.any(Boolean), push: expect.any(Function) })
    },
    { compress: true }
  )

  assume("sends a text as it is, if it is given no values", async (connection, call) => {
    expect(await call((done) => connection.query("SELECT '?' AS `??`", done))).toEqual([{ "??": "?" }])
  })

  assume(
    "reports what writePacket throws as the error of that execution, in its first step",
    async (connection, call) => {
      const { writePacket } = connection
      const refusal = new Error("refused")
      connection.writePacket = (packet) => {
        if (packet.buffer[4] === 0x17 && connection.sequenceId === 0) throw refusal
        writePacket.call(connection, packet)
      }
      const seen = await new Promise((resolve) => {
        const command = connection.execute("SELECT ?", [1], (error) => resolve([error, command.next === command.start]))
      })
      expect(seen).toEqual([refusal, true])
      expect(await call((done) => connection.query("SELECT 1 AS a", done))).toEqual([{ a: 1 }])
    }
  )
})

describe("prepared statements", () => {
  assume("are looked up by a command of their own, which has the values", async (connection, call) => {
    const { addCommand } = connection
    const values = []
    connection.addCommand = (command) => {
      if (command.useCache === true) values.push(command.options.values)
      return addCommand.call(connection, command)
    }
    await call((done) => connection.execute("SELECT ?", [7], done))
    expect(values).toEqual([[7]])
  })

  assume("are cached newest first, and closed when they leave the cache", async (connection, call) => {
    const { _statements: cache } = connection
    for (const sql of ["SELECT 1", "SELECT 2", "SELECT ?"])
      await call((done) => connection.execute(sql, sql.includes("?") ? [3] : [], done))
    const [[key, newest]] = cache.entries()
    expect(cache.get(key)).toBe(newest)
    expect(newest).toMatchObject({ query: "SELECT ?", parameterCount: 1, columns: [expect.anything()] })
    cache.delete(key)
    cache.evict(1)
    expect(Array.from(cache.entries(), ([, { query }]) => query)).toEqual(["SELECT 2"])
    expect(await call((done) => connection.query("SHOW SESSION STATUS LIKE 'Com_stmt_close'", done))).toMatchObject([
      { Value: "2" }
    ])
  })

  assume("are on the command only if the prepare has succeeded", async (connection, call) => {
    const commands = []
    for (const sql of ["SELEC", "SELECT 1"]) await call((done) => commands.push(connection.execute(sql, [], done)))
    expect(commands.map(({ statement }) => statement?.query)).toEqual([undefined, "SELECT 1"])
  })
})

describe.each(["query", "execute"])("a command of %s", (method) => {
  assume(
    "takes each packet through execute, in steps that have names, and keeps its results",
    async (connection, call) => {
      const steps = []
      let command
      await call((done) => {
        command = watch(connection[method]("SELECT 1 / 0 AS a", done), (step, packet) => {
          if (step !== undefined)
            steps.push(
              step === "row" && packet.isEOF() ? [packet.eofWarningCount(), packet.eofStatusFlags() & 2] : step
            )
        })
      })
      expect(steps).toEqual(["resultsetHeader", "fieldsEOF", "row", [1, 2]])
      expect([command._rows, command._fields, command._resultIndex, command._failed()]).toMatchObject([
        [[{ a: null }]],
        [[{ name: "a" }]],
        0,
        false
      ])
      expect(command.infileOk).toBeInstanceOf(Function)
    }
  )

  assume("adds each row to what _currentRows holds after the fields event", async (connection, call) => {
    const taken = []
    const kept = await call((done) => {
      const command = connection[method]("SELECT 1 AS a", done)
      command.on("fields", () => void (command._currentRows = taken))
    })
    expect([taken, kept]).toEqual([[{ a: 1 }], []])
  })

  assume("builds its row parser from its options after the fields event", async (connection, call) => {
    const rows = await call((done) => {
      const command = connection[method]("SELECT 1 AS a", done)
      command.on("fields", () => void (command.options.typeCast = () => "cast"))
    })
    expect(rows).toEqual([{ a: "cast" }])
  })

  assume(
    "reads dates, FLOAT and JSON through methods of the packet that its row parser is given",
    async (connection, call) => {
      const sql = "SELECT NOW(6) AS a, CURDATE() AS b, CAST(1 AS FLOAT) AS c, JSON_OBJECT() AS d"
      const used = new Set()
      await call((done) => {
        const command = watch(connection[method](sql, done), (step, packet) => {
          if (step !== "row" || packet.isEOF()) return
          const copy = Object.assign(new packet.constructor(), {
            buffer: packet.buffer,
            offset: packet.offset,
            end: packet.end
          })
          const spy = new Proxy(copy, { get: (target, name) => (used.add(name), target[name]) })
          command._rowParser.next(spy, command._fields[0], command.options)
        })
      })
      const expected = method === "query" ? ["parseDateTime", "parseDate"] : ["readDateTime", "readFloat"]
      expect([...used]).toEqual(expect.arrayContaining([...expected, "parseJson"]))
    }
  )
})
