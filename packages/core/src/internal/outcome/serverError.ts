// The server's text can quote a bound value or a row, so errors print only the parts of it that are known to hold none.

/** Their text has only limits and the names of accounts, schemas, tables, columns, keys, routines or variables. */
const namesOnly = new Set([
  1040, 1044, 1045, 1046, 1048, 1049, 1050, 1051, 1052, 1054, 1060, 1061, 1091, 1129, 1130, 1136, 1142, 1143, 1146,
  1175, 1193, 1203, 1205, 1213, 1226, 1227, 1235, 1264, 1265, 1290, 1305, 1317, 1364, 1370, 1406, 1451, 1452, 1792,
  1969, 3024, 3159, 3819, 4025
])

const duplicateKey = 1062
const syntaxError = 1064

const withheld = "The server's text may quote a value. Read it from the SqlError's serverMessage."

const printable = (errno: number | undefined, text: string): string => {
  // Vitess appends the statement and its values to every error.
  if (errno === undefined || text.includes(' Sql: "')) return withheld
  if (namesOnly.has(errno)) return text
  const key = errno === duplicateKey ? / for key '[^']*'$/.exec(text)?.[0] : undefined
  if (key !== undefined) return `Duplicate entry${key}. ${withheld}`
  // It quotes the statement from the mistake on. Every literal starts with a quote or a digit.
  const near = errno === syntaxError ? /^[^']*'[^'"\d]*/.exec(text)?.[0] : undefined
  if (near === undefined) return withheld
  return /^' at line \d+$/.test(text.slice(near.length)) ? text : `${near}…`
}

interface Fields {
  readonly code?: string | undefined
  readonly errno?: number | undefined
  readonly sqlState?: string | undefined
}

/** The cause of a `SqlError` that a server sent. It has the fields of mysql2's error, which programs match on. */
export class ServerError extends Error {
  readonly code: string | undefined
  readonly errno: number | undefined
  readonly sqlState: string | undefined
  readonly #text: string

  constructor(text: string, { code, errno, sqlState }: Fields) {
    super(printable(errno, text))
    this.code = code
    this.errno = errno
    this.sqlState = sqlState
    this.#text = text
  }

  /** The server's whole text. It is no own property, so nothing prints it. */
  get sqlMessage(): string {
    return this.#text
  }
}
