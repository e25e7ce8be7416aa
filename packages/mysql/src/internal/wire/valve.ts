// Backpressure for one streamed statement.
import type { Driver } from "@effect-fanout/core/internal"
import type { Wire } from "./wire.js"

/** A paused mysql2 copies and queues each packet that it has been given, and one read of a socket can hold thousands. */
const sliceBytes = 2048

export interface Valve extends Driver.Flow {
  /** For when the statement has ended, and a pause would only hold up the next command. */
  readonly remove: () => void
}

/** Gives mysql2 the socket's bytes a slice at a time, and leaves the rest unread during a pause. */
export const makeValve = (wire: Wire): Valve => {
  const { connection } = wire
  const { inflateQueue } = connection
  const socket = connection.stream
  let state: "flowing" | "paused" | "removed" = "flowing"
  const isOpen = () => state === "flowing" && wire.failure === undefined
  let received = 0
  let inflating = false
  /** Large packets are inflated in the background, so the pause that they cause would come too late. */
  const feedWhenInflated = () => {
    inflating = true
    inflateQueue?.push((turn) => {
      turn.done()
      setImmediate(() => {
        inflating = false
        feed()
      })
    })
  }
  const feed = () => {
    while (isOpen() && !inflating) {
      if (inflateQueue?._running === true) return feedWhenInflated()
      const size = Math.min(sliceBytes, socket.readableLength)
      received += size
      if (socket.read(size) === null) return
    }
  }
  // With this listener, the socket emits only the data that is asked of it. The pause cancels the last stream's resume.
  socket.on("readable", feed).pause()
  return {
    get bytesReceived() {
      // Compressed bytes say little about the size of the rows.
      return inflateQueue === undefined ? received : undefined
    },
    pause: () => {
      if (state !== "flowing") return
      state = "paused"
      connection.pause()
    },
    resume: () => {
      if (state !== "paused" || wire.failure !== undefined) return
      state = "flowing"
      connection.resume()
      feed()
    },
    remove: () => {
      state = "removed"
      if (wire.failure !== undefined) return
      socket.off("readable", feed)
      connection.resume()
    }
  }
}
