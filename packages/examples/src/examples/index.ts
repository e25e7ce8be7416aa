import type { Example } from "../runner/Example.js"
import cancelOnDeadline from "./cancelOnDeadline.js"
import checkoutOnce from "./checkoutOnce.js"
import deadlineRecovery from "./deadlineRecovery.js"
import failover from "./failover.js"
import firstSelect from "./firstSelect.js"
import hedgedReads from "./hedgedReads.js"
import idleReject from "./idleReject.js"
import shardedReport from "./shardedReport.js"
import sqlError from "./sqlError.js"
import tenants from "./tenants.js"
import twoConnections from "./twoConnections.js"
import updateResult from "./updateResult.js"
import whySlow from "./whySlow.js"
import writeOutcome from "./writeOutcome.js"

/** What `pnpm demo` runs, in this order. */
export const examples: ReadonlyArray<Example> = [
  firstSelect,
  twoConnections,
  updateResult,
  sqlError,
  idleReject,
  deadlineRecovery,
  cancelOnDeadline,
  whySlow,
  writeOutcome,
  checkoutOnce,
  hedgedReads,
  failover,
  shardedReport,
  tenants
]
