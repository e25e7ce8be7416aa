import { Effect } from "effect"
import { spawn } from "node:child_process"
import { fileURLToPath } from "node:url"

const root = fileURLToPath(new URL("../../..", import.meta.url))
const main = fileURLToPath(new URL("../dist/main.js", import.meta.url))

/** Starts the built runner. `ended` waits until it, and all that share its output, have exited. */
export const startDemo = (args, env = {}, [command, ...before] = [process.execPath, main]) =>
  Effect.acquireRelease(
    Effect.sync(() => {
      const child = spawn(command, [...before, ...args], { cwd: root, env: { ...process.env, ...env } })
      const output = { stdout: "", stderr: "" }
      for (const name of ["stdout", "stderr"])
        child[name].setEncoding("utf8").on("data", (text) => (output[name] += text))
      const closed = new Promise<typeof output & { code: number }>((resolve) =>
        child.on("close", (code) => resolve({ code, ...output }))
      )
      return { child, output, ended: Effect.promise(() => closed) }
    }),
    ({ child, ended }) =>
      Effect.zipRight(
        Effect.sync(() => child.kill("SIGKILL")),
        ended
      )
  )

/** Starts `demo dashboard`, and waits until it serves. */
export const startDashboard = (args = [], launcher?) =>
  Effect.gen(function* () {
    const demo = yield* startDemo(["dashboard", ...args], {}, launcher)
    const url = yield* Effect.async((resume) => {
      demo.child.stdout.on("data", () => {
        const [found] = /http:[^ ]*\d(?=\. )/.exec(demo.output.stdout) ?? []
        if (found) resume(Effect.succeed(found))
      })
      demo.child.on("close", () => resume(Effect.dieMessage(`The dashboard did not start: ${demo.output.stderr}`)))
    })
    return { ...demo, url }
  })
