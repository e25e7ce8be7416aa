// One direction of a connection. Whatever holds bytes up, they leave in order, and a close leaves after them.
import type { Socket } from "node:net"

export interface Gate {
  readonly isOpen: () => boolean
}

export interface Lane {
  /** With a gate, these bytes and all later ones wait until it is open. */
  readonly send: (bytes: Buffer, gate?: Gate) => void
  /** Sends what may leave now. */
  readonly flush: () => void
}

interface Item {
  readonly cargo: Buffer | "end" | "close"
  readonly arrived: number
  readonly gate: Gate | undefined
}

const maxQueuedBytes = 1 << 20
const longestTimer = 2 ** 31 - 1

/** `delay` is in milliseconds, and is asked anew at each flush. While it is infinite nothing leaves. */
export const makeLane = (source: Socket, sink: Socket, delay: () => number): Lane => {
  const queue: Array<Item> = []
  let queuedBytes = 0
  let timer: NodeJS.Timeout | undefined

  const deliver = (cargo: Item["cargo"]) => {
    if (cargo === "end") sink.end()
    else if (cargo === "close") sink.destroySoon()
    else {
      queuedBytes -= cargo.length
      if (sink.writable) sink.write(cargo)
    }
  }

  const flush = () => {
    clearTimeout(timer)
    for (let item = queue[0]; item !== undefined && (item.gate?.isOpen() ?? true); item = queue[0]) {
      const wait = item.arrived + delay() - performance.now()
      if (wait > 0) {
        if (wait < Infinity) timer = setTimeout(flush, Math.min(wait, longestTimer))
        break
      }
      queue.shift()
      deliver(item.cargo)
    }
    // A slow reader must slow the writer, as it would with no proxy between them.
    if (queuedBytes > maxQueuedBytes || sink.writableNeedDrain) source.pause()
    else source.resume()
  }

  const enqueue = (cargo: Item["cargo"], gate?: Gate) => {
    if (sink.destroyed) return
    if (typeof cargo !== "string") queuedBytes += cargo.length
    queue.push({ cargo, arrived: performance.now(), gate })
    flush()
  }

  const clear = () => {
    queue.length = queuedBytes = 0
    flush()
  }

  source.on("end", () => enqueue("end")).on("close", () => enqueue("close"))
  sink.on("drain", flush).on("close", clear)
  return { send: enqueue, flush }
}
