import { LocalServer } from "@effect-fanout/mysql/testing"
import { expect, it } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { afterEach, beforeEach, vi } from "vitest"
import { eventually } from "../support/index.js"

// Every process that LocalServer starts has its folder on the command line.
let folder
const processes = () =>
  execFileSync("ps", ["-A", "-ww", "-o", "args"], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes(folder))
const traces = Effect.sync(() => [...readdirSync(folder), ...processes()])
const seen = (text) => eventually(Effect.sync(processes), (all) => all.some((line) => line.includes(text)))

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "a b-"))
  vi.stubEnv("TMPDIR", folder)
})

afterEach(() => {
  vi.unstubAllEnvs()
  rmSync(folder, { recursive: true, force: true })
})

it.effect("leaves nothing when its scope closes", () =>
  Effect.gen(function* () {
    yield* Effect.scoped(Effect.zipRight(LocalServer.make(), seen("--port=")))
    expect(yield* traces).toEqual([])
  })
)

it.effect("leaves nothing when the start fails", () =>
  Effect.gen(function* () {
    yield* Effect.flip(Effect.scoped(LocalServer.replicated({ replicas: 1, args: ["--no-such-option"] })))
    expect(yield* traces).toEqual([])
  })
)

it.effect("leaves nothing when it is interrupted while starting", () =>
  Effect.gen(function* () {
    // The later `--init-file` wins, and keeps the server from ever being ready.
    const script = join(folder, "never.sql")
    writeFileSync(script, "DO SLEEP(1000);\n")
    const starting = yield* Effect.fork(Effect.scoped(LocalServer.make({ args: [`--init-file=${script}`] })))
    yield* seen("--port=")
    yield* Fiber.interrupt(starting)
    expect(yield* traces).toEqual(["never.sql"])
  })
)

// In a process group of its own, as a shell would run it.
const owner = (env = {}) =>
  Effect.acquireRelease(
    Effect.sync(() =>
      spawn(process.execPath, [fileURLToPath(new URL("fixtures/owner.js", import.meta.url))], {
        detached: true,
        env: { ...process.env, ...env },
        stdio: ["pipe", "pipe", "inherit"]
      })
    ),
    (child) => Effect.sync(() => child.kill("SIGKILL"))
  )

it.scoped.each(["SIGINT", "SIGKILL"])("leaves nothing when its owner's process group gets %s", (signal) =>
  Effect.gen(function* () {
    const child = yield* owner()
    yield* seen("--port=")
    process.kill(-child.pid, signal)
    expect(yield* eventually(traces, (all) => all.length === 0)).toEqual([])
  })
)

it.scoped("leaves nothing when its owner is killed while the template is being made", () =>
  Effect.gen(function* () {
    const child = yield* owner({ FANOUT_CACHE: "" })
    yield* seen("--datadir=")
    child.kill("SIGKILL")
    expect(yield* eventually(traces, (all) => all.length === 0)).toEqual([])
  })
)

it.scoped("lets its owner exit, and takes the template along when there is no cache", () =>
  Effect.gen(function* () {
    const child = yield* owner({ FANOUT_CACHE: "" })
    child.stdin.end()
    expect(yield* Effect.promise(() => once(child, "exit"))).toEqual([0, null])
    expect(readdirSync(folder)).toEqual([])
    yield* eventually(traces, (all) => all.length === 0)
  })
)
