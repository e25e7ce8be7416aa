// Reads a URL as hosts and other tools hand it out.
import { Array as Arr, Either, Order, Predicate } from "effect"
import { check, type Checked, invalid } from "./invalid.js"
import { type Meaning, urlNames } from "./urlNames.js"

const malformed =
  "url is malformed. It must look like mysql://user:password@host:3306/database, " +
  "with any of % / ? # @ in its parts percent-encoded"

/** JDBC puts these in the query. The URL's own parts win, as in mysql2. */
const addressNames = ["user", "password", "host", "port", "database"]

/** Without JDBC's prefix, and without the `tcp(…)` that Go puts around the address. */
const toUrl = (text: string): URL =>
  new URL(
    text
      .trim()
      .replace(/^jdbc:/, "")
      .replace(/(@|\/\/)tcp\(([^()@]*)\)(?=[/?]|$)/, "$1$2")
  )

/** An unescaped / ? or # in a password can still parse, and would put the rest of the password in another part. */
const spilled = ({ hash, pathname, searchParams }: URL): boolean =>
  hash !== "" ||
  pathname.includes("@") ||
  [...searchParams].some(([name, value]) => !addressNames.includes(name) && (name + value).includes("@"))

const addressOf = (url: URL): Meaning => {
  const part = (name: string, encoded: string) => decodeURIComponent(encoded) || (url.searchParams.get(name) ?? "")
  const port = part("port", url.port)
  return {
    user: part("user", url.username),
    password: part("password", url.password),
    host: part("host", url.hostname.replace(/^\[(.*)\]$/, "$1")),
    database: part("database", url.pathname.slice(1)),
    ...(port !== "" && { port: Number(port) })
  }
}

/** A name that is not in the table is one of mysql2's, whose value is JSON or else text. */
const meaningOf = ([name, text]: readonly [string, string]): Checked<Meaning> => {
  const key = name.toLowerCase().replaceAll("_", "-")
  const reader = Object.hasOwn(urlNames, key) ? urlNames[key] : undefined
  if (reader === undefined) {
    const value = Either.getOrElse(
      Either.try((): unknown => JSON.parse(/^(true|false)$/i.test(text) ? text.toLowerCase() : text)),
      () => text
    )
    return Either.right({ [name]: value })
  }
  if (Predicate.isFunction(reader)) return Either.right(reader(text))
  const word = text
    .toLowerCase()
    .replace(/[-_]/g, "")
    .replace(/^(1|yes)$/, "true")
    .replace(/^(0|no)$/, "false")
  return Object.hasOwn(reader, word)
    ? Either.right(reader[word] as Meaning)
    : Either.left(invalid(`${name} must be one of ${Object.keys(reader).join(", ")}`))
}

/** What each part of a URL asks for. The later wins. The parser's own errors are dropped, since they quote the URL. */
export const parseUrl = (text: string): Checked<ReadonlyArray<Meaning>> =>
  Either.gen(function* () {
    const url = yield* Either.try({ try: () => toUrl(text), catch: () => invalid(malformed) })
    const address = yield* Either.try({ try: () => addressOf(url), catch: () => invalid(malformed) })
    yield* check(/^(mysql|mariadb)[^:]*:\/\//.test(url.href) && !spilled(url), malformed)
    const query = [...url.searchParams].filter(([name]) => !addressNames.includes(name))
    // A collation names its character set too, so it must win wherever it stands.
    const ordered = Arr.sortWith(query, ([name]) => Number(name !== "charset"), Order.number)
    return [address, ...(yield* Either.all(ordered.map(meaningOf)))]
  })
