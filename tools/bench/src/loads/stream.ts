// Runs in a worker: streams rows to a consumer that keeps none.
import { Chunk, Effect, Stream } from "effect"
import { open } from "../clients/fanout.js"
import { liveBytes } from "./memory.js"

/** `size` is a multiple of 100,000. The consumer sleeps after each chunk, so it is slower than the socket. */
const consume = async (url: string, size: number, onChunk: (index: number) => void): Promise<void> => {
  const db = await open(url, 1)
  const rows = db.stream(
    db`SELECT a.id, b.name, b.qty FROM items a, items b, items c WHERE a.id <= 100 AND c.id <= ${size / 100_000}`
  )
  let [count, chunks] = [0, 0]
  await Effect.runPromise(
    Stream.runForEachChunk(rows, (chunk) => {
      count += Chunk.size(chunk)
      onChunk(chunks++)
      return Effect.sleep("1 millis")
    })
  )
  if (count !== size) throw new Error(`The stream gave ${count} rows of ${size}.`)
}

/** The process's peak resident memory in megabytes, with the garbage that V8 has not yet collected. */
export const peakResident = async (url: string, size: number): Promise<number> => {
  await consume(url, size, () => {})
  return process.resourceUsage().maxRSS / 1024
}

/** The most megabytes that were left after a full collection, of one for every hundred chunks. */
export const peakLive = async (url: string, size: number): Promise<number> => {
  let peak = 0
  await consume(url, size, (index) => {
    if (index % 100 === 0) peak = Math.max(peak, liveBytes())
  })
  return peak / 2 ** 20
}
