import { spawn } from "node:child_process"
import { isatty } from "node:tty"

/** Progress goes to stderr, which leaves stdout to the command. */
export const say = (message) => console.error(`[server] ${message}`)

const signals = ["SIGINT", "SIGTERM", "SIGHUP"]

/** Runs a program to its end, passing signals on to it. `received` is the last signal that we were sent. */
export const run = (command, args, options) =>
  new Promise((resolve, reject) => {
    let received
    const forward = (signal) => {
      received = signal
      // A terminal has already sent Ctrl-C to the child, and a second one would cut its clean-up short.
      if (signal !== "SIGINT" || !isatty(0)) child.kill(signal)
    }
    for (const signal of signals) process.on(signal, forward)
    const child = spawn(command, args, options)
    let output = ""
    for (const stream of [child.stdout, child.stderr]) stream?.on("data", (chunk) => (output += chunk))
    child.on("error", (error) => reject(new Error(`Cannot run ${command}: ${error.code}`)))
    child.on("close", (code, signal) => {
      for (const signal of signals) process.off(signal, forward)
      resolve({ code, signal, received, output })
    })
  })

/** Runs one step of a download and returns its output. The error has a `signal` when we were told to stop. */
export const step = async (command, args, cwd) => {
  const env = { ...process.env, LC_ALL: "C" }
  const { code, output, received } = await run(command, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] })
  if (code === 0 && !received) return output
  const tail = output.trim().split("\n").slice(-8).join("\n")
  throw Object.assign(new Error(`${command} failed:\n${tail}`), { signal: received })
}
