// Runs in a worker: streams rows to a consumer that keeps none.
import { Chunk, Effect, Stream } from "effect"
import { open } from "../clients/fanout.js"

/** The process's peak resident memory in megabytes, after streaming `thousands` thousand rows. */
export const peakMemory = async (url: string, thousands: number): Promise<number> => {
  const db = await open(url, 1)
  const rows = db.stream(db`SELECT a.id, b.name, b.qty FROM items a CROSS JOIN items b WHERE a.id <= ${thousands}`)
  // The consumer yields to the event loop, so it is slower than the socket.
  const count = await rows.pipe(
    Stream.chunks,
    Stream.runFoldEffect(0, (sum, chunk) => Effect.as(Effect.sleep("1 millis"), sum + Chunk.size(chunk))),
    Effect.runPromise
  )
  if (count !== thousands * 1000) throw new Error(`The stream gave ${count} rows.`)
  return process.resourceUsage().maxRSS / 1024
}
