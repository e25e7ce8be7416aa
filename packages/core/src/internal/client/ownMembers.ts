// The members that only Effect 3's SqlClient has. effect4/client has its twin.
import * as SqlClient from "@effect/sql/SqlClient"
import type { View } from "../statement/queryInput.js"

export type Own = typeof SqlClient.TypeId

export const ownMembers = (_view: View): Pick<SqlClient.SqlClient, Own> => ({ [SqlClient.TypeId]: SqlClient.TypeId })
