import type { Failure } from "../../internal/driver/driver.js"
import { ServerError as ServerCause } from "../../internal/outcome/serverError.js"
import type { ServerError } from "./script.js"

export const errnos = {
  tooManyConnections: 1040,
  duplicate: 1062,
  unknown: 1105,
  unknownTable: 1146,
  lockWaitTimeout: 1205,
  deadlock: 1213,
  readOnlyServer: 1290,
  noSuchSavepoint: 1305,
  interrupted: 1317,
  readOnlyTransaction: 1792
} as const

const sqlStates: Readonly<Record<number, string>> = {
  1040: "08004",
  1044: "42000",
  1045: "28000",
  1048: "23000",
  1049: "42000",
  1054: "42S22",
  1062: "23000",
  1064: "42000",
  1146: "42S02",
  1213: "40001",
  1305: "42000",
  1317: "70100",
  1451: "23000",
  1452: "23000",
  1792: "25006"
}

const messages: Readonly<Record<number, string>> = {
  1290: "The MySQL server is running with the --read-only option so it cannot execute this statement"
}

export const serverFailure = (error: ServerError): Failure => {
  const { errno, message, sqlState }: Exclude<ServerError, number> =
    typeof error === "number" ? { errno: error } : error
  const serverMessage = message ?? messages[errno] ?? `FakeServer answered with error ${errno}`
  const fields = { errno, sqlState: sqlState ?? sqlStates[errno] ?? "HY000" }
  return { _tag: "Failure", fate: "answered", cause: new ServerCause(serverMessage, fields), ...fields, serverMessage }
}

/** A mistake in the test itself. `code` is what reaches the error's message, and its cause prints `detail`. */
export const scriptFailure = (code: string, detail: string): Failure => ({
  ...serverFailure({ errno: errnos.unknown, message: `${code}: ${detail}` }),
  cause: new Error(`${code}: ${detail}`),
  code
})

export const linkFailure = (fate: "unsent" | "lost", code: string): Failure => ({
  _tag: "Failure",
  fate,
  cause: new Error(code),
  code
})
