// Runs before each of core's test files. At every wake-up, Effect 3's TestClock waits three times for a timer
// of 0 ms, which Node makes 1 ms. Immediates run in the same order, with no wait.
import { afterAll } from "vitest"

const { clearTimeout, setTimeout } = globalThis
const immediates = new WeakSet()

globalThis.setTimeout = (run, millis, ...values) => {
  if (millis !== 0) return setTimeout(run, millis, ...values)
  const immediate = setImmediate(run, ...values)
  immediates.add(immediate)
  return immediate
}
globalThis.clearTimeout = (timer) => (immediates.has(timer) ? clearImmediate(timer) : clearTimeout(timer))

afterAll(() => void Object.assign(globalThis, { clearTimeout, setTimeout }))
