// Where the server cuts or converts a result, it still reports success, and says so only in a warning.
import { type Driver, ServerError, type Usage } from "@effect-fanout/core/internal"

interface Rule {
  readonly errnos: ReadonlyArray<number>
  /** It is no fault in a statement that asks for a conversion, or that found no rows. */
  readonly isConversion?: boolean
  readonly says?: RegExp
  readonly code: string
}

const rules: ReadonlyArray<Rule> = [
  {
    errnos: [1260],
    code: "RESULT_CUT: a value is longer than group_concat_max_len. Raise it in sessionVariables, or select the rows"
  },
  {
    errnos: [1301],
    code: "RESULT_CUT: a value is larger than the server's max_allowed_packet. Raise that, or select it in parts"
  },
  {
    errnos: [1931],
    code: "RESULT_CUT: the server stopped at max_recursive_iterations or ROWS EXAMINED. Raise that limit"
  },
  { errnos: [1264, 1916], code: "RESULT_CUT: a number does not fit its type. CAST it to a wider one" },
  {
    errnos: [1292],
    isConversion: true,
    // Only MariaDB warns of an empty string, and `id > ''` is a common way to say "from the start".
    says: /^[^']*(DOUBLE|DECIMAL|INTEGER)[^']*'(?!'$)/,
    code: "RESULT_CONVERTED: text that is no number was used as one. Compare it with a string, or CAST it if that is meant"
  }
]

/** Why a read's rows cannot be trusted, given the rows of SHOW WARNINGS. */
export const faultIn = (
  warnings: ReadonlyArray<unknown>,
  usage: Usage,
  isEmpty: boolean
): Driver.Failure | undefined => {
  for (const [, number, text] of warnings as ReadonlyArray<ReadonlyArray<unknown>>) {
    const [errno, serverMessage] = [Number(number), String(text)]
    const rule = rules.find(({ errnos, says }) => errnos.includes(errno) && (says?.test(serverMessage) ?? true))
    if (rule === undefined || (rule.isConversion === true && (usage.converts || isEmpty))) continue
    const fields = { code: rule.code, errno, sqlState: "22000" }
    return {
      _tag: "Failure",
      fate: "answered",
      cause: new ServerError(serverMessage, fields),
      ...fields,
      serverMessage
    }
  }
  return undefined
}
