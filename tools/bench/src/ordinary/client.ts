/** A statement in a form that every client can run without further work. */
export interface Sql {
  readonly strings: TemplateStringsArray
  /** With a `?` for each value. */
  readonly text: string
  readonly values: Array<string | number>
}

export type Rows = ReadonlyArray<unknown>
export type Entry = { readonly id: number; readonly name: string; readonly qty: number }

/** What a program does on an ordinary day, written as each client's users would write it. */
export interface Client {
  readonly read: (statement: Sql) => Promise<Rows>
  /** A read whose text was put together at run time. */
  readonly readText: (text: string, values: Sql["values"]) => Promise<Rows>
  readonly fanOut: (statements: Array<Sql>) => Promise<ReadonlyArray<Rows>>
  /** A fan-out in a read-only transaction. */
  readonly snapshot: (statements: Array<Sql>) => Promise<ReadonlyArray<Rows>>
  /** A transaction of writes, each sent after the answer to the one before. */
  readonly transact: (statements: Array<Sql>) => Promise<unknown>
  /** A transaction of writes that are known together. */
  readonly batch: (statements: Array<Sql>) => Promise<unknown>
  /** One INSERT into `entries`. */
  readonly insert: (entries: Array<Entry>) => Promise<unknown>
  /** Gives the number of rows. */
  readonly stream: (statement: Sql) => Promise<number>
}

export type Connect = (url: string, maxConnections: number) => Promise<Client>

const texts = new WeakMap<TemplateStringsArray, string>()

export const sql = (strings: TemplateStringsArray, ...values: Sql["values"]): Sql => {
  let text = texts.get(strings)
  if (text === undefined) texts.set(strings, (text = strings.join("?")))
  return { strings, text, values }
}
