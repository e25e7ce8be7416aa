// The members that only Effect 4's SqlClient has.
import type { SqlClient } from "effect/sql/SqlClient"
import { transactionServiceOf } from "../host/sql.js"
import type { View } from "../statement/queryInput.js"
import { afterCommitOf } from "../transaction/run.js"

export type Own = "~effect/sql/SqlClient" | "driver" | "transactionService" | "afterCommit"

export const ownMembers = (view: View): Pick<SqlClient, Own> => ({
  "~effect/sql/SqlClient": "~effect/sql/SqlClient",
  driver: "mysql2",
  transactionService: transactionServiceOf(view.target.pool),
  afterCommit: afterCommitOf(view.target)
})
