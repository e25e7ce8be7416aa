import { FileSystem } from "@effect/platform"
import { DeadlineExceeded, SqlError } from "@effect-fanout/core"
import { LocalServer } from "@effect-fanout/mysql/testing"
import { Console, Effect, Option, Scope } from "effect"
import { join } from "node:path"
import { examples } from "../examples/index.js"
import { files } from "../report/files.js"
import { terminal } from "../report/terminal.js"
import { externalServer } from "./environment.js"
import type { Example } from "./Example.js"
import { perform } from "./perform.js"

/** The examples' SQL holds no secret, so the server's own text is safe to show. */
const explain = (error: Error): string => {
  if (error instanceof SqlError && error.serverMessage)
    return `${error.message} The server said: ${error.serverMessage}`
  if (error.message.includes("PUBLIC_KEY_RETRIEVAL")) {
    return `${error.message} On a network that you trust, end MYSQL_URL with ?allowPublicKeyRetrieval=true.`
  }
  const connecting = error instanceof DeadlineExceeded && error.unfinished.some(({ phase }) => phase === "connecting")
  return connecting ? `${error.message} The server did not answer while we were connecting.` : error.message
}

/** Runs one example or all, and writes their reports under `out`. Fails if a check does. */
export const demo = (chosen: Example | undefined, out: string): Effect.Effect<void, Error, FileSystem.FileSystem> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem.FileSystem
    const external = chosen?.ownServers ? Option.none() : yield* externalServer(process.env)
    const throwaway = Scope.extend(LocalServer.make(), yield* Effect.scope).pipe(Effect.map(({ url }) => ({ url })))
    const server = yield* Effect.cached(Effect.orElse(external, () => throwaway))
    const list = chosen ? [chosen] : examples.filter(({ ownServers }) => !ownServers || Option.isNone(external))

    const reports = yield* Effect.forEach(list, (example) =>
      Effect.gen(function* () {
        const folder = join(out, example.name)
        // A run that fails must not leave an older report to be taken for its own.
        for (const name of Object.keys(files)) yield* fs.remove(join(folder, name), { force: true })
        const report = yield* perform(example, server)
        yield* fs.makeDirectory(folder, { recursive: true })
        for (const [name, render] of Object.entries(files))
          yield* fs.writeFileString(join(folder, name), render(report))
        yield* Console.log(terminal(report, join(folder, "result.html")))
        return report
      }).pipe(Effect.mapError((error) => new Error(`${example.name} could not run. ${explain(error)}`)))
    )

    const failed = reports.filter((report) => report.failed.length > 0).map(({ name }) => name)
    if (failed.length > 0) return yield* Effect.fail(new Error(`Checks failed in ${failed.join(", ")}.`))
    yield* Console.log("Every check passed.")
    const left = chosen ? [] : examples.filter((example) => !list.includes(example)).map(({ name }) => name)
    if (left.length > 0)
      yield* Console.log(`These start servers of their own, so run them by name: ${left.join(", ")}.`)
    if (!chosen) yield* Console.log("For a web service to try in a browser, run: pnpm demo dashboard")
  }).pipe(Effect.scoped)
