// Runs in a worker: one client's part in the jobs of an ordinary day.
import type { Client, Connect } from "../ordinary/client.js"
import { type JobName, jobs } from "../ordinary/jobs.js"
import { poolSize } from "./statements.js"

let near: Client
let far: Client

/** `late` leads to the same server through a slow link. */
export const open = async (module: string, url: string, late: string): Promise<void> => {
  const { connect }: { connect: Connect } = await import(module)
  near = await connect(url, poolSize)
  far = await connect(late, poolSize)
}

const repeat = async (client: Client, name: JobName, runs: number): Promise<void> => {
  const { callers = 1, run } = jobs[name]
  let left = runs
  const caller = async () => {
    while (left-- > 0) await run(client)
  }
  await Promise.all(Array.from({ length: callers }, caller))
}

/** Microseconds of CPU for each run, on loopback. */
export const cpu = async (name: JobName, runs: number): Promise<number> => {
  const before = process.cpuUsage()
  await repeat(near, name, runs)
  const { system, user } = process.cpuUsage(before)
  return (system + user) / runs
}

/** Milliseconds that a caller takes for each run, over the slow link. */
export const link = async (name: JobName, each: number): Promise<number> => {
  const start = performance.now()
  await repeat(far, name, each * (jobs[name].callers ?? 1))
  return (performance.now() - start) / each
}
