import { Effect, Redacted } from "effect"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { connect, createServer } from "node:net"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { host, listenAnywhere } from "../../src/testing/internal/port.js"
import { eventually } from "../support/index.js"

const missing = "HAProxy was not found. Install it, or name its binary in FANOUT_HAPROXY."

/** A real HAProxy that gives connections to the servers in turn, and cuts one that is idle for `idleMillis`. */
export const haproxy = (urls: ReadonlyArray<Redacted.Redacted<string>>, idleMillis = 600_000) =>
  Effect.gen(function* () {
    const folder = yield* Effect.acquireRelease(
      Effect.sync(() => mkdtempSync(join(tmpdir(), "haproxy-"))),
      (made) => Effect.sync(() => rmSync(made, { recursive: true }))
    )
    const [config, socket] = [join(folder, "haproxy.cfg"), join(folder, "admin.sock")]
    const placeholder = createServer()
    const port = yield* listenAnywhere(placeholder)
    yield* Effect.promise(() => once(placeholder.close(), "close"))
    writeFileSync(
      config,
      `global
        maxconn 200
        stats socket ${socket} level admin
      listen db
        mode tcp
        bind ${host}:${port}
        balance roundrobin
        timeout connect 5s
        timeout client ${idleMillis}
        timeout server ${idleMillis}
        ${urls.map((url, index) => `server s${index} ${new URL(Redacted.value(url)).host}`).join("\n")}\n`
    )
    const child = yield* Effect.acquireRelease(
      Effect.sync(() => spawn(process.env.FANOUT_HAPROXY || "haproxy", ["-db", "-f", config], { stdio: "ignore" })),
      (started) => Effect.sync(() => started.kill("SIGKILL"))
    )
    yield* Effect.tryPromise({ try: () => once(child, "spawn"), catch: () => new Error(missing) })

    const command = (line: string) =>
      Effect.tryPromise(() => {
        const link = connect(socket)
        link.write(`${line}\n`)
        return text(link)
      })
    yield* eventually(command("show info"))
    const url = Object.assign(new URL(Redacted.value(urls[0])), { host: `${host}:${port}` })
    return {
      url: Redacted.make(url.href),
      /** Gives this server no new connection, and lets its open ones carry on. */
      drain: (index: number) => command(`set server db/s${index} state drain`),
      /** How many connections it has accepted. */
      accepted: Effect.map(command("show stat"), (csv) => Number(/^db,FRONTEND.*/m.exec(csv)[0].split(",")[7]))
    }
  })
