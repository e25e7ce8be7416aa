// Runs before each test file. `layer` of @effect/vitest overwrites the methods of the one `it` that all the files of a
// worker share, and the next file would lose its TestClock.
import { afterAll, it } from "@effect/vitest"

const { effect, layer, scoped } = it
afterAll(() => void Object.assign(it, { effect, layer, scoped }))
