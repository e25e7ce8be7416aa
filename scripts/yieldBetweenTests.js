// Runs before each test file. Tests in virtual time never give the event loop a turn, and a worker that has not heard
// from Vitest for a minute fails the run.
import { setImmediate } from "node:timers/promises"
import { afterEach } from "vitest"

afterEach(() => setImmediate())
