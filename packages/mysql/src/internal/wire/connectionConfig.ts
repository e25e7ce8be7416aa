import Mysql2 from "mysql2"

/** mysql2's own reader of options, which its typings leave out. It throws on a bad one. */
export const ConnectionConfig = Reflect.get(Mysql2, "ConnectionConfig") as {
  new (options: Mysql2.ConnectionOptions): { readonly charsetNumber: number }
  readonly getSSLProfile: (name: string) => Mysql2.SslOptions
}
