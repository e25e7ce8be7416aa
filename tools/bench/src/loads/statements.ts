// Runs in a worker: the same loads for every client.
import { setTimeout as pause } from "node:timers/promises"
import type { Client, Connect } from "../clients/client.js"
import { median } from "../rounds.js"
import { liveBytes } from "./memory.js"
import { offer, type Offered } from "./overload.js"

export const items = 1000
export const poolSize = 10
const generous = 60_000

let client: Client
let lastId = 0

const times = <A>(count: number, make: () => A): Array<A> => Array.from({ length: count }, make)
const ids = (count: number) => times(count, () => (lastId++ % items) + 1)

const timed = async (work: () => Promise<unknown>): Promise<number> => {
  const start = performance.now()
  await work()
  return performance.now() - start
}

const mustTimeOut = (work: Promise<unknown>) =>
  work.then(
    () => Promise.reject(new Error("A 2 s statement ended within its 100 ms limit.")),
    () => {}
  )

export const open = async (module: string, url: string): Promise<void> => {
  const { connect }: { connect: Connect } = await import(module)
  client = await connect(url, poolSize)
  await fill()
}

/** Returns when every connection of the pool is open and free. */
export const fill = async (): Promise<void> => {
  await client.sleep(
    times(poolSize, () => 0.05),
    generous
  )
}

/** Microseconds of CPU for each fan-out of 8 point reads, from 4 callers. */
export const pointReads = async (fanouts: number): Promise<number> => {
  let left = fanouts
  const caller = async () => {
    while (left-- > 0) await client.read(ids(8), 2000)
  }
  const before = process.cpuUsage()
  await Promise.all(times(4, caller))
  const { system, user } = process.cpuUsage(before)
  return (system + user) / fanouts
}

/** Milliseconds for 8 statements of 20 ms. */
export const eightSleeps = async (repeats: number): Promise<number> => {
  const samples: Array<number> = []
  while (samples.length < repeats)
    samples.push(
      await timed(() =>
        client.sleep(
          times(8, () => 0.02),
          2000
        )
      )
    )
  return median(samples)
}

/** Milliseconds until the last of 30 callers is back from a 2 s statement with a 100 ms limit. */
export const storm = (): Promise<number> =>
  timed(() => Promise.all(times(30, () => mustTimeOut(client.sleep([2], 100)))))

/** Milliseconds until one such caller is back, or `patience` if it is not back by then. */
export const oneTimeout = (patience: number): Promise<number> =>
  Promise.race([timed(() => mustTimeOut(client.sleep([2], 100))), pause(patience, patience)])

export const overload = (perSecond: number, millis: number): Promise<Offered> => offer(client, perSecond, millis)

/** Keeps that storm up, beside one point read every 10 ms with a 1 s limit. Gives those reads' times. */
export const longStorm = async (millis: number): Promise<{ latencies: Array<number>; failed: number }> => {
  const start = performance.now()
  const caller = async () => {
    while (performance.now() < start + millis) await client.sleep([2], 100).catch(() => {})
  }
  const callers = times(30, caller)
  const reads: Array<Promise<number>> = []
  let failed = 0
  for (let due = start; due < start + millis; due += 10) {
    await pause(Math.max(0, due - performance.now()))
    reads.push(timed(() => client.read(ids(1), 1000).catch(() => failed++)))
  }
  const latencies = await Promise.all(reads)
  await Promise.all(callers)
  return { latencies, failed }
}

/** Microseconds for each branch, over `total` branches in fan-outs of `width`. */
export const timeByWidth = async (width: number, total: number): Promise<number> => {
  const millis = await timed(async () => {
    for (let done = 0; done < total; done += width) await client.read(ids(width), generous)
  })
  return (millis * 1000) / total
}

/** Live bytes for each branch, with `total` branches started at once in fan-outs of `width`. */
export const memoryByWidth = async (width: number, total: number): Promise<number> => {
  const before = liveBytes()
  const running = times(total / width, () => client.read(ids(width), generous))
  await pause(0)
  const during = liveBytes()
  await Promise.all(running)
  return (during - before) / total
}
