// Runs in a worker: callers that arrive at random, and do not wait for each other.
import { setTimeout as pause } from "node:timers/promises"
import type { Client } from "../clients/client.js"

export const request = { width: 4, seconds: 0.02, limit: 200 }

export interface Offered {
  /** The times of the requests that were answered within their limit. */
  readonly latencies: Array<number>
  readonly arrivals: number
}

/** Every client meets the same Poisson arrivals. */
const seeded = (state: number) => (): number => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647

export const offer = async (client: Client, perSecond: number, millis: number): Promise<Offered> => {
  const random = seeded(20_240_229)
  const statements = Array.from({ length: request.width }, () => request.seconds)
  const latencies: Array<number> = []
  const start = performance.now()
  let [arrivals, wokeAt] = [0, start]
  for (let due = start; (due -= (1000 / perSecond) * Math.log(random())) < start + millis; arrivals++) {
    // Even a process that has fallen behind lets answers in between one batch of arrivals and the next.
    if (due > wokeAt) {
      await pause(Math.max(0, due - performance.now()))
      wokeAt = performance.now()
    }
    const sentAt = performance.now()
    const answered = () => {
      const now = performance.now()
      if (now - sentAt <= request.limit && now <= start + millis) latencies.push(now - sentAt)
    }
    client.sleep(statements, request.limit).then(answered, () => {})
  }
  await pause(request.limit)
  return { latencies, arrivals }
}
