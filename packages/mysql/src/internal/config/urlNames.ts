// What the names in the URLs of other clients mean here: Prisma, JDBC, Go, Rails and the `mysql` command.
import type { PoolOptions } from "mysql2"
import type { TlsMode, TlsRequest } from "./tls.js"

export type Meaning = PoolOptions & { readonly tls?: TlsRequest }

/** A name takes any text, or one of a few words, which are given here without case, - or _. */
type Reader = ((text: string) => Meaning) | Readonly<Record<string, Meaning>>

const mode = (mode: TlsMode): Meaning => ({ tls: { mode } })
const file = (role: keyof NonNullable<TlsRequest["files"]>) => (path: string) => ({ tls: { files: { [role]: path } } })
const flag = (name: keyof PoolOptions): Reader => ({ true: { [name]: true }, false: { [name]: false } })

const goUnits: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 }
/** As in `1m30s`. Rails gives milliseconds without a unit. */
const goMillis = (text: string): number =>
  text
    .split(/(?<=[a-z])(?=\d)/)
    .reduce((sum, part) => sum + parseFloat(part) * (goUnits[part.replace(/^[\d.]+/, "") || "ms"] ?? NaN), 0)

/** Reconnecting, caching and limits on waiting are the pool's job or a deadline's. Text and dates are always decoded. */
const passedOver = `allownativepasswords autoreconnect cacheprepstmts cacheresultsetmetadata cacheserverconfiguration
  characterencoding charactersetresults checkconnliveness elidesetautocommits encoding failoverreadonly
  interpolateparams maintaintimestats max-connection-lifetime max-idle-connection-lifetime maxreconnects
  nullcatalogmeanscurrent parsetime pool-timeout prepstmtcachesize prepstmtcachesqllimit readtimeout reconnect
  rewritebatchedstatements serverversion socket-timeout sockettimeout statement-cache-size tcpkeepalive tinyint1isbit
  usecursorfetch usejdbccomplianttimezoneshift uselegacydatetimecode uselocalsessionstate useserverprepstmts useunicode
  writetimeout zerodatetimebehavior`

const sslMode: Reader = {
  disabled: mode("DISABLED"),
  disable: mode("DISABLED"),
  preferred: mode("PREFERRED"),
  prefer: mode("PREFERRED"),
  required: mode("REQUIRED"),
  require: mode("REQUIRED"),
  trust: mode("REQUIRED"),
  verifyca: mode("VERIFY_CA"),
  verifyidentity: mode("VERIFY_IDENTITY"),
  verifyfull: mode("VERIFY_IDENTITY")
}

const tlsVersions: Reader = { "tlsv1.2": {}, "tlsv1.2,tlsv1.3": {}, "tlsv1.3,tlsv1.2": {} }

/** By the name in lower case, with - for _. */
export const urlNames: Readonly<Record<string, Reader>> = {
  ...Object.fromEntries(passedOver.split(/\s+/).map((name) => [name, () => ({})])),

  "ssl-mode": sslMode,
  sslmode: sslMode,
  sslaccept: { strict: mode("VERIFY_IDENTITY"), acceptinvalidcerts: mode("REQUIRED") },
  usessl: { true: mode("REQUIRED"), false: mode("DISABLED") },
  requiressl: { true: mode("REQUIRED"), false: {} },
  verifyservercertificate: { true: mode("VERIFY_IDENTITY"), false: {} },
  tls: {
    true: mode("VERIFY_IDENTITY"),
    false: mode("DISABLED"),
    skipverify: mode("REQUIRED"),
    preferred: mode("PREFERRED")
  },
  // Node offers these two. A list that leaves out TLS 1.2 asks for more than that.
  enabledtlsprotocols: tlsVersions,
  tlsversions: tlsVersions,
  "ssl-ca": file("ca"),
  sslca: file("ca"),
  "ssl-cert": file("cert"),
  "ssl-key": file("key"),
  // To Prisma, `sslcert` is the authority, and `sslidentity` is the client's certificate with its key.
  sslcert: file("ca"),
  sslidentity: file("pfx"),
  sslpassword: (passphrase) => ({ tls: { passphrase } }),

  "connection-limit": (count) => ({ connectionLimit: Number(count) }),
  pool: (count) => ({ connectionLimit: Number(count) }),
  "connect-timeout": (seconds) => ({ connectTimeout: Number(seconds) * 1000 }),
  timeout: (duration) => ({ connectTimeout: goMillis(duration) }),
  socket: (socketPath) => ({ socketPath }),
  "unix-socket": (socketPath) => ({ socketPath }),

  servertimezone: (timezone) => ({ timezone }),
  connectiontimezone: (timezone) => ({ timezone }),
  loc: (timezone) => ({ timezone }),
  // Go lists character sets to try in turn.
  charset: (names) => ({ charset: names.replace(/,.*/, "").replace(/^utf8mb3$/i, "utf8") }),
  collation: (charset) => ({ charset }),
  connectioncollation: (charset) => ({ charset }),

  allowmultiqueries: flag("multipleStatements"),
  multistatements: flag("multipleStatements"),
  allowcleartextpasswords: flag("enableCleartextPlugin"),
  usecompression: flag("compress")
}
