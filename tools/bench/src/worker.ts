// A contender has a process of its own, so that its CPU time, heap and compiled code are its alone.
import { Effect, type Scope } from "effect"
import { type ChildProcess, fork } from "node:child_process"

/** The exported functions of a module, called in another process, one at a time. */
export type Worker<M> = <K extends keyof M & string>(
  name: K,
  ...args: M[K] extends (...args: infer P) => unknown ? P : never
) => Effect.Effect<M[K] extends (...args: never) => infer R ? Awaited<R> : never, Error>

const reply = (child: ChildProcess, send: () => void) =>
  Effect.async<never, Error>((resume) => {
    const died = () => resume(Effect.fail(new Error("A benchmark's worker ended early. Its error is above.")))
    child.once("exit", died).once("message", (message: { value: never }) => {
      child.off("exit", died)
      resume(Effect.succeed(message.value))
    })
    send()
  })

/** Starts a worker, with `gc()` exposed. */
export const spawn = <M>(module: URL): Effect.Effect<Worker<M>, Error, Scope.Scope> =>
  Effect.gen(function* () {
    const child = yield* Effect.acquireRelease(
      Effect.sync(() => fork(new URL("host.js", import.meta.url), [module.href], { execArgv: ["--expose-gc"] })),
      (child) => Effect.sync(() => child.kill("SIGKILL"))
    )
    yield* reply(child, () => {})
    return (name, ...args) => reply(child, () => child.send([name, ...args]))
  })
