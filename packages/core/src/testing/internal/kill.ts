import { Function } from "effect"
import type { KillResult } from "../../internal/driver/driver.js"
import type { Kill, Live } from "./record.js"
import type { Server } from "./server.js"
import type { Thread } from "./thread.js"
import { type Cancel, millis } from "./timeline.js"

/**
 * Carries one KILL to its thread and the answer back. Nothing recalls it once it is sent. It follows the thread and
 * not its id, as a driver must, so after a restart it finds its thread absent.
 */
export const sendKill = (
  server: Server,
  thread: Thread | undefined,
  kill: Live<Kill>,
  answer: (result: KillResult) => void
): void => {
  const chosen = server.faults.kill
  const fault = (typeof chosen === "function" ? chosen({ ...kill }) : chosen) ?? {}
  const [delay, ackDelay] = [millis(fault.delay), millis(fault.ackDelay)]
  const reply = (result: KillResult) => server.toClient(() => answer(result))
  if (server.state !== "up" || thread === undefined || server.traits.cancelMode === "none") return reply("refused")

  let cancel: Cancel = Function.constVoid
  const crashed = () => {
    server.onCrash.delete(crashed)
    cancel()
    reply("doubt")
  }
  const strike = (): KillResult => {
    if (fault.fate === "refused") return "refused"
    if (!server.threads.has(thread)) return "absent"
    if (fault.fate !== "lost" || kill.target === "connection") kill.hit = thread.kill(kill.target)
    return "acknowledged"
  }
  const arrive = () => {
    if (!server.onCrash.delete(crashed)) return
    kill.receivedAt = server.time.now()
    const result = strike()
    if (fault.fate !== "doubt") server.time.after(ackDelay, () => reply(result))
  }

  server.onCrash.add(crashed)
  if (fault.fate === "doubt") server.time.after(ackDelay, () => server.time.soon(() => answer("doubt")))
  cancel = server.time.after(delay, () => server.toServer(arrive))
}
