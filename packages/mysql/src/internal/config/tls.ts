// Decides whether a connection is encrypted, and what it checks of the server's certificate.
import type { Names } from "@effect-fanout/core/internal"
import { Either, Predicate, Record } from "effect"
import type { ConnectionOptions, SslOptions } from "mysql2"
import { readFileSync } from "node:fs"
import { ConnectionConfig } from "../wire/connectionConfig.js"
import { check, type Checked, checkNames, invalid } from "./invalid.js"

/** From the weakest to the strictest. */
const modes = ["DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"] as const
export type TlsMode = (typeof modes)[number]

/** What one name in a URL asks for. */
export interface TlsRequest {
  readonly mode?: TlsMode
  /** Paths, by the option of `ssl` that takes the file's content. */
  readonly files?: Partial<Record<"ca" | "cert" | "key" | "pfx", string>>
  readonly passphrase?: string
}

export interface Tls {
  readonly ssl: SslOptions | false
  /** A server that offers no TLS is used without. */
  readonly optional: boolean
}

const sslNames: Names<SslOptions> = {
  ca: true,
  cert: true,
  ciphers: true,
  crl: true,
  ecdhCurve: true,
  key: true,
  maxVersion: true,
  minVersion: true,
  passphrase: true,
  pfx: true,
  rejectUnauthorized: true,
  secureOptions: true,
  sigalgs: true,
  verifyIdentity: true
}

export const isUnixSocket = ({ socketPath, stream }: ConnectionOptions): boolean =>
  socketPath !== undefined && stream === undefined

/** Whether the connection stays on this machine. */
export const isLocal = (options: ConnectionOptions): boolean =>
  isUnixSocket(options) || /^(localhost\.?|::1|(::ffff:)?127(\.\d+){3})$/i.test(options.host ?? "localhost")

const badSsl = `ssl must be true, false, an object of mysql2's TLS options, or the SSL profile "Amazon RDS"`

const toObject = (ssl: unknown): Checked<SslOptions | false | undefined> => {
  if (ssl === undefined || ssl === false) return Either.right(ssl)
  if (ssl === true) return Either.right({ verifyIdentity: true })
  if (Predicate.isRecord(ssl)) return Either.map(checkNames("ssl", ssl, sslNames), () => ssl)
  return Either.try({ try: () => ConnectionConfig.getSSLProfile(String(ssl)), catch: () => invalid(badSsl) })
}

const read = (path: string, role: string): Checked<Buffer> =>
  Either.try({
    try: () => readFileSync(path),
    catch: () => invalid(`the URL's ssl-${role} names a file that cannot be read`)
  })

/** The `ssl` option, with the certificates that the URL names. */
const sslOf = (option: unknown, requests: ReadonlyArray<TlsRequest>): Checked<SslOptions | false | undefined> =>
  Either.gen(function* () {
    let ssl = yield* toObject(option)
    for (const { files = {}, mode, ...rest } of requests) {
      if (mode !== undefined) continue
      yield* check(ssl !== false, "the URL's certificates contradict ssl: false")
      ssl = { ...rest, ...(yield* Either.all(Record.map(files as Record<string, string>, read))), ...ssl }
    }
    return ssl
  })

/** A mode and `ssl` add up: whatever either asks to be checked is checked. The host name is too, except under VERIFY_CA. */
export const tlsOf = (options: ConnectionOptions, requests: ReadonlyArray<TlsRequest>): Checked<Tls> =>
  Either.gen(function* () {
    const ssl = yield* sslOf(options.ssl, requests)
    const asked = modes.findLast((mode) => requests.some((request) => request.mode === mode))
    const mode = asked ?? (ssl === undefined ? (isLocal(options) ? "DISABLED" : "PREFERRED") : undefined)
    const verifies = mode === "VERIFY_CA" || mode === "VERIFY_IDENTITY"
    const contradicts =
      ssl === false
        ? verifies || mode === "REQUIRED"
        : ssl !== undefined && (mode === "DISABLED" || (verifies && ssl.rejectUnauthorized === false))
    yield* check(!contradicts, `the URL's TLS mode ${mode} contradicts the other TLS options`)
    if (ssl === false || mode === "DISABLED") return { ssl: false, optional: false }
    const checksChain = mode === undefined || verifies || ssl?.ca !== undefined || ssl?.verifyIdentity === true
    const checksName = ssl?.verifyIdentity ?? (mode !== "VERIFY_CA" && !isUnixSocket(options))
    return {
      ssl: {
        ...ssl,
        rejectUnauthorized: ssl?.rejectUnauthorized ?? checksChain,
        verifyIdentity: checksName || mode === "VERIFY_IDENTITY"
      },
      optional: mode === "PREFERRED" && ssl === undefined
    }
  })
