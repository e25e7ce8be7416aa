import { Either } from "effect"
import Mysql2 from "mysql2"
import { check, type Checked, invalid } from "./invalid.js"

/** mysql2's own reader of options, which its typings leave out. It throws on a bad one. */
export const ConnectionConfig = Reflect.get(Mysql2, "ConnectionConfig") as {
  new (options: Mysql2.ConnectionOptions): { readonly charsetNumber: number }
  readonly getSSLProfile: (name: string) => Mysql2.SslOptions
  readonly parseUrl: (url: string) => Mysql2.PoolOptions
}

const malformed =
  "url is malformed. It must look like mysql://user:password@host:3306/database, " +
  "with any of % / ? # @ in its parts percent-encoded"

/** An unescaped / ? or # in a password can still parse, and would put the rest of the password in another part. */
const spilled = ({ hash, pathname, search }: URL) => hash !== "" || (pathname + search).includes("@")

/** Reads a URL as mysql2 does. The parser's own errors are dropped, since they quote the URL. */
export const parseUrl = (text: string): Checked<Mysql2.PoolOptions> =>
  Either.gen(function* () {
    const [url, options] = yield* Either.try({
      try: () => [new URL(text), ConnectionConfig.parseUrl(text)] as const,
      catch: () => invalid(malformed)
    })
    yield* check(/^(mysql|mariadb)[^:]*:\/\//.test(url.href) && !spilled(url), malformed)
    const { port: _, ...rest } = options
    return url.port === "" ? rest : options
  })
