// Reads the TLS settings of other clients' URLs, such as `?ssl-mode=VERIFY_IDENTITY` and `?sslaccept=strict`.
import { Either, Predicate, Record } from "effect"
import type { PoolOptions, SslOptions } from "mysql2"
import { readFileSync } from "node:fs"
import { check, type Checked, invalid } from "./invalid.js"
import { ConnectionConfig } from "./url.js"

/** From the weakest to the strictest. */
const modes = ["DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"] as const
type Mode = (typeof modes)[number]

/** By their letters in lower case. Prisma and the Postgres clients have spellings of their own. */
const spellings: Readonly<Record<string, ReadonlyMap<string, Mode>>> = {
  sslmode: new Map([
    ...modes.map((mode) => [mode.toLowerCase().replace("_", ""), mode] as const),
    ["disable", "DISABLED"],
    ["prefer", "PREFERRED"],
    ["require", "REQUIRED"],
    ["verifyfull", "VERIFY_IDENTITY"]
  ]),
  sslaccept: new Map([
    ["strict", "VERIFY_IDENTITY"],
    ["acceptinvalidcerts", "REQUIRED"]
  ])
}

const choices: Readonly<Record<string, string>> = {
  sslmode: modes.join(", "),
  sslaccept: "strict, accept_invalid_certs"
}

const letters = (text: unknown): string => String(text).toLowerCase().replace(/[-_]/g, "")

export const isTlsOption = (name: string): boolean => ["sslmode", "sslaccept", "sslca"].includes(letters(name))

export interface Tls {
  readonly ssl: SslOptions | false | undefined
  /** A server that offers no TLS is used without. */
  readonly optional: boolean
}

/** mysql2 has no `true`, and writes to the object that it is given. */
const toObject = (ssl: unknown): Checked<Tls["ssl"]> =>
  Either.try({
    try: () => {
      if (Predicate.isString(ssl)) return { ...ConnectionConfig.getSSLProfile(ssl) }
      return (ssl === true ? { verifyIdentity: true } : Predicate.isRecord(ssl) ? { ...ssl } : ssl) as Tls["ssl"]
    },
    catch: () => invalid(`ssl must be true, false, an object of mysql2's TLS options, or the SSL profile "Amazon RDS"`)
  })

const readCa = (path: unknown): Checked<SslOptions> =>
  Either.try({
    try: () => ({ ca: readFileSync(String(path), "utf8") }),
    catch: () => invalid("the file that ssl-ca names cannot be read")
  })

/** A mode and `ssl` add up: whatever either asks to be checked is checked. */
export const tlsOf = (options: PoolOptions): Checked<Tls> =>
  Either.gen(function* () {
    const pasted = Record.filter(options as Record<string, unknown>, (_, name) => isTlsOption(name))
    let ssl = yield* toObject(options.ssl)
    const asked: Array<Mode> = []
    for (const [name, value] of Object.entries(pasted)) {
      if (letters(name) === "sslca") {
        yield* check(ssl !== false, `${name} contradicts ssl: false`)
        ssl = { ...(yield* readCa(value)), ...ssl }
        continue
      }
      const mode = spellings[letters(name)]?.get(letters(value))
      yield* check(mode !== undefined, `${name} must be one of ${choices[letters(name)]}`)
      asked.push(mode as Mode)
    }
    const mode = modes.filter((one) => asked.includes(one)).at(-1)
    if (mode === undefined) return { ssl, optional: false }
    if (mode === "DISABLED") {
      yield* check(!ssl, "ssl-mode=DISABLED contradicts the other TLS options")
      return { ssl: false, optional: false }
    }
    const verifies = mode.startsWith("VERIFY")
    const contradicts = ssl === false ? mode !== "PREFERRED" : verifies && ssl?.rejectUnauthorized === false
    yield* check(!contradicts, `the URL's TLS mode ${mode} contradicts the ssl option`)
    if (ssl === false) return { ssl, optional: false }
    const checksChain = verifies || ssl?.ca !== undefined || ssl?.verifyIdentity === true
    return {
      ssl: { rejectUnauthorized: checksChain, ...ssl, ...(mode === "VERIFY_IDENTITY" && { verifyIdentity: true }) },
      optional: mode === "PREFERRED" && ssl === undefined
    }
  })
