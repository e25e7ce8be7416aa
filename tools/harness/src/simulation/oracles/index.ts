import type { Evidence } from "../evidence.js"
import { answersAreTrue } from "./answers.js"
import { allIsBounded } from "./bounds.js"
import { diagnosesAreTrue } from "./diagnoses.js"
import { abandonedStatementsStop, noBystanderIsKilled } from "./kills.js"
import { keysAreUsedOnce, ledgersAlwaysAnswer, resolutionsAreTrue } from "./ledger.js"
import {
  deadServersAreSpared,
  demotedServersAreLeft,
  nobodyStarves,
  overloadIsServed,
  refusalsHaveCauses
} from "./queue.js"
import { noPolling, oneDeadline } from "./time.js"
import { connectionsAreClean, transactionsAreWhole } from "./transactions.js"
import { deadlinesTellOfWrites, retriesAreSafe, verdictsAreTrue } from "./writes.js"

/** Adds to the journal the promises that it finds broken. */
export type Oracle = (evidence: Evidence) => void

export const promises: ReadonlyArray<Oracle> = [
  oneDeadline,
  answersAreTrue,
  abandonedStatementsStop,
  noBystanderIsKilled,
  verdictsAreTrue,
  deadlinesTellOfWrites,
  diagnosesAreTrue,
  retriesAreSafe,
  connectionsAreClean,
  transactionsAreWhole,
  ledgersAlwaysAnswer,
  resolutionsAreTrue,
  keysAreUsedOnce,
  allIsBounded,
  nobodyStarves,
  overloadIsServed,
  refusalsHaveCauses,
  demotedServersAreLeft,
  deadServersAreSpared,
  noPolling
]
