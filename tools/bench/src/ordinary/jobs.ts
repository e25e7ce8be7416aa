// The jobs of an ordinary day. Each checks what it read, so that no client can win with a wrong answer.
import { items } from "../loads/statements.js"
import { type Client, type Rows, type Sql, sql } from "./client.js"

export interface Job {
  readonly title: string
  readonly run: (client: Client) => Promise<unknown>
  /** How many runs make one sample of CPU time. Without it, CPU time is not measured. */
  readonly runs?: number
  readonly callers?: number
  /** Its time goes into moving rows, so a late reply changes little. */
  readonly isBulk?: boolean
}

let serial = 0

const nextId = () => (serial++ % items) + 1
const times = <A>(count: number, make: () => A): Array<A> => Array.from({ length: count }, make)

const point = () => sql`SELECT id, name, qty FROM items WHERE id = ${nextId()}`
const wide = () => sql`SELECT * FROM profiles WHERE id = ${nextId()}`
const range = () => sql`SELECT id, name, qty FROM items WHERE id >= ${(nextId() % 900) + 1} ORDER BY id LIMIT 20`
const slow = () => sql`SELECT ${nextId()} AS id, SLEEP(0.02) AS slept`
const write = () => sql`UPDATE items SET qty = qty + 1 WHERE id = ${nextId()}`
const many = () => sql`SELECT a.id, b.name, b.qty FROM items a, items b WHERE a.id <= ${50}`

const expect = (found: unknown, wanted: unknown): void => {
  if (Number(found) !== wanted) throw new Error(`A client gave ${String(found)} in place of ${String(wanted)}.`)
}

const expectId = (rows: Rows | undefined, id: unknown): void => expect((rows?.[0] as { id: unknown })?.id, id)

const one = (make: () => Sql) => async (client: Client) => {
  const statement = make()
  expectId(await client.read(statement), statement.values[0])
}

const several =
  (count: number, make: () => Sql, call: "fanOut" | "snapshot" = "fanOut") =>
  async (client: Client) => {
    const statements = times(count, make)
    const results = await client[call](statements)
    statements.forEach(({ values }, index) => expectId(results[index], values[0]))
  }

const newText = async (client: Client) => {
  const id = nextId()
  expectId(await client.readText(`SELECT id, name, qty AS qty${serial} FROM items WHERE id = ?`, [id]), id)
}

const entries = Array.from({ length: 5000 }, (_, id) => ({ id, name: `Entry ${id}`, qty: id % 10 }))

const table = {
  read: { title: "One point read", run: one(point), runs: 300 },
  "fanout-8": { title: "A fan-out of 8 point reads", run: several(8, point), runs: 100 },
  "fanout-100": { title: "A fan-out of 100", run: several(100, point), runs: 10 },
  "new-text": { title: "A read whose text is new", run: newText },
  "write-1": { title: "A transaction of one write", run: (client) => client.transact([write()]), runs: 100 },
  "write-3": {
    title: "A transaction of 3 writes, one after another",
    run: (client) => client.transact(times(3, write)),
    runs: 80
  },
  batch: {
    title: "A transaction that is one batch of 3 writes",
    run: (client) => client.batch(times(3, write)),
    runs: 80
  },
  snapshot: { title: "A read-only transaction around a fan-out of 8", run: several(8, point, "snapshot"), runs: 60 },
  insert: {
    title: "One INSERT of 5,000 rows of 3 values",
    run: (client) => client.insert(entries),
    runs: 1,
    isBulk: true
  },
  buffered: {
    title: "50,000 rows, buffered",
    run: async (client) => expect((await client.read(many())).length, 50_000),
    runs: 1,
    isBulk: true
  },
  streamed: {
    title: "50,000 rows, streamed",
    run: async (client) => expect(await client.stream(many()), 50_000),
    runs: 1,
    isBulk: true
  },
  "fanout-3": { title: "A fan-out of 3 point reads", run: several(3, point), runs: 150 },
  "fanout-30": { title: "A fan-out of 30", run: several(30, point), runs: 25 },
  "wide-rows": { title: "A fan-out of 8 rows of 12 columns", run: several(8, wide), runs: 50 },
  ranges: { title: "A fan-out of 8 reads of 20 rows", run: several(8, range), runs: 50 },
  "slow-reads": { title: "A fan-out of 8 reads of 20 ms", run: several(8, slow) },
  "read-32-callers": { title: "One point read, from 32 callers", run: one(point), runs: 640, callers: 32 },
  "fanout-8-callers": { title: "A fan-out of 8, from 8 callers", run: several(8, point), runs: 96, callers: 8 }
} satisfies Record<string, Job>

export type JobName = keyof typeof table

export const jobs: Readonly<Record<JobName, Job>> = table
