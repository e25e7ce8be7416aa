// A process that is sent SIGKILL runs no finalizer. So each server and each folder is minded by a small shell that
// reads a pipe from us, and cleans up when the pipe closes: because we closed it, or because we are gone. The shells
// have sessions of their own, out of reach of a Ctrl-C.
import { Effect, Exit, Scope } from "effect"
import { type ChildProcess, spawn } from "node:child_process"
import { randomBytes } from "node:crypto"
import { rmSync } from "node:fs"
import { mkdir } from "node:fs/promises"
import type { Socket } from "node:net"
import { join } from "node:path"
import { attempt, type LocalServerError, startFailed } from "./error.js"

const removeAtEnd = `trap '' INT TERM HUP; read _; rm -rf -- "$1"`

const killAtEnd = `exec 4<&0
"$@" <"$0" 4<&- & program=$!
trap '' INT TERM HUP
{ read _ <&4; kill -9 $program; } & reader=$!
wait $program; status=$?
kill -9 $reader; wait $reader 2>/dev/null
exit $status`

export interface Folder {
  readonly path: string
  readonly keeper: ChildProcess
}

export interface Program {
  /** Waits for the exit status. */
  readonly exit: Effect.Effect<number | null>
  readonly running: () => boolean
  /** The last lines that it wrote. */
  readonly log: () => string
  /** Sends SIGKILL, and waits until the process is gone. */
  readonly kill: Effect.Effect<void>
}

const ended = (child: ChildProcess): Promise<number | null> =>
  new Promise((resolve) => child.on("close", resolve).on("error", () => resolve(null)))

/** A new private folder that is removed with the scope, once no program runs in it. */
export const folder = (parent: string): Effect.Effect<Folder, LocalServerError, Scope.Scope> =>
  Effect.gen(function* () {
    const path = join(parent, `fanout-${randomBytes(5).toString("hex")}`)
    const { keeper } = yield* Effect.acquireRelease(
      Effect.sync(() => {
        const keeper = spawn("/bin/sh", ["-c", removeAtEnd, "sh", path], {
          detached: true,
          stdio: ["pipe", "ignore", "ignore"]
        })
        return { keeper, done: ended(keeper) }
      }),
      ({ done, keeper }) =>
        Effect.promise(() => {
          keeper.stdin?.destroy()
          return done
        })
    )
    if (keeper.pid === undefined) return yield* startFailed("Could not run /bin/sh. LocalServer needs a POSIX system.")
    yield* attempt("make a folder for the server", () => mkdir(path, { mode: 0o700 }))
    return { path, keeper }
  })

/** A folder that lasts as long as this process, and does not keep it alive. */
export const folderUntilExit = (parent: string): Effect.Effect<string, LocalServerError> =>
  Effect.gen(function* () {
    const scope = yield* Scope.make()
    const { keeper, path } = yield* Scope.extend(folder(parent), scope).pipe(
      Effect.onError((cause) => Scope.close(scope, Exit.failCause(cause)))
    )
    const pipe = keeper.stdin as Socket
    pipe.unref()
    keeper.unref()
    process.once("exit", () => rmSync(path, { recursive: true, force: true }))
    return path
  })

/** Starts a program that dies with us. The caller must see to `kill`. */
export const launch = (home: Folder, command: ReadonlyArray<string>, input = "/dev/null"): Program => {
  // The program inherits the keeper's pipe, so the folder is not removed while it can still write there.
  const child = spawn("/bin/sh", ["-c", killAtEnd, input, ...command], {
    detached: true,
    stdio: ["pipe", "pipe", "pipe", home.keeper.stdin]
  })
  let log = ""
  for (const stream of [child.stdout, child.stderr]) stream?.on("data", (chunk) => (log = (log + chunk).slice(-8000)))
  const done = ended(child)
  const exit = Effect.promise(() => done)
  return {
    exit,
    running: () => child.pid !== undefined && child.exitCode === null && child.signalCode === null,
    log: () => log.trim().split("\n").slice(-12).join("\n"),
    kill: Effect.sync(() => child.stdin?.destroy()).pipe(Effect.zipLeft(exit), Effect.asVoid)
  }
}

/** Runs a program to its end, and fails with its log unless it succeeds. */
export const complete = (
  what: string,
  home: Folder,
  command: ReadonlyArray<string>,
  input?: string
): Effect.Effect<void, LocalServerError> =>
  Effect.acquireUseRelease(
    Effect.sync(() => launch(home, command, input)),
    (program) =>
      Effect.flatMap(program.exit, (status) =>
        status === 0 ? Effect.void : startFailed(`Could not ${what} (exit status ${status}):\n${program.log()}`)
      ),
    (program) => program.kill
  )
