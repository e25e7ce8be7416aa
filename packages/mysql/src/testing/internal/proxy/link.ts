import { Deferred, Effect } from "effect"
import type { Socket } from "node:net"
import type { Faults, Trap } from "./faults.js"
import { makeLane } from "./lane.js"
import { isStillRunning, makeReader } from "./protocol.js"

export interface Link {
  /** Sends what a change in the faults has set free. */
  readonly flush: () => void
  readonly cut: () => void
  /** Both sockets have closed. */
  readonly closed: Promise<unknown>
}

/** Carries bytes between one client and its server, through the faults. */
export const makeLink = (client: Socket, server: Socket, faults: Faults): Link => {
  const reader = makeReader()
  const up = makeLane(client, server, () => (faults.silent ? Infinity : 0))
  const down = makeLane(server, client, () => (faults.silent ? Infinity : faults.delayMillis))
  const sockets = [client, server]
  const cut = () => sockets.forEach((socket) => socket.destroy())
  const announce = (trap: Trap, sql: string) => Deferred.unsafeDone(trap.reached, Effect.succeed(sql))
  let awaited: { readonly trap: Trap; readonly sql: string; reply: Buffer } | undefined

  client.on("data", (chunk) => {
    for (const { bytes, sql, unreadable } of reader.fromClient(chunk)) {
      if (unreadable) faults.blind()
      const trap = sql === undefined ? undefined : faults.spring(sql)
      up.send(bytes, trap?.action === "hold" ? trap : undefined)
      if (trap === undefined || sql === undefined) continue
      if (trap.action === "hold") announce(trap, sql)
      else awaited = { trap, sql, reply: Buffer.alloc(0) }
    }
  })

  server.on("data", (chunk) => {
    reader.fromServer(chunk)
    if (awaited === undefined) return down.send(chunk)
    const { sql, trap } = awaited
    // The server answers each statement of a text as it ends, so the first bytes can come before a COMMIT has run.
    awaited.reply = Buffer.concat([awaited.reply, chunk])
    if (sql.includes(";") && isStillRunning(awaited.reply)) return down.send(chunk, trap)
    awaited = undefined
    if (trap.action === "dropReply" && !trap.isOpen()) cut()
    else down.send(chunk, trap)
    announce(trap, sql)
  })

  server.on("close", () => {
    if (awaited) faults.lift(awaited.trap, "The connection closed before the server answered the matching statement.")
  })

  return {
    flush: () => [up, down].forEach((lane) => lane.flush()),
    cut,
    // An error is followed by a close, which the lanes pass on.
    closed: Promise.all(sockets.map((socket) => new Promise((done) => socket.on("error", () => {}).on("close", done))))
  }
}
