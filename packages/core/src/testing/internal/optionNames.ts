// A misspelt option would leave a test checking something else than it says.
import { Effect } from "effect"
import { type Names, withKnownOptions } from "../../internal/runtime/optionNames.js"
import type { Faults } from "./script.js"

export const serverNames = {
  cancelMode: true,
  flavor: true,
  multipleStatements: true,
  schema: true,
  script: true
} as const

export const clusterNames = { ...serverNames, gtids: true, replication: true, servers: true } as const

export const faultNames: Names<Faults> = {
  connect: true,
  connectionLimit: true,
  kill: true,
  ledger: true,
  ping: true,
  readOnly: true,
  reset: true,
  use: true
}

/** Dies of a name that is not among `known`, since the mistake is the test's own. */
export const requireKnown = (call: string, options: object, known: object): Effect.Effect<void> =>
  Effect.orDie(withKnownOptions(call, options, known, Effect.void))
