// The five panels. Each is one query, whose rows are decoded with Schema.
import type { SqlClient, Statement } from "@effect/sql"
import { Database, type Rejected, type SqlError } from "@effect-fanout/core"
import { Data, Effect, ParseResult, Schema } from "effect"

/** The server answered, but not with the rows that the panel expects. */
export class BadRows extends Data.TaggedError("BadRows")<{ readonly message: string; readonly branch: string }> {}

export type Panel<A> = Effect.Effect<A, SqlError | Rejected | BadRows, Database.Database>

const panel = <A, I>(
  branch: string,
  rows: Schema.Schema<A, I>,
  select: (sql: SqlClient.SqlClient) => Statement.Statement<unknown>
): Panel<A> =>
  Effect.flatMap(Database.Database, (db) => db.query(select(db))).pipe(
    Effect.flatMap(Schema.decodeUnknown(rows)),
    Effect.catchTag("ParseError", (error) => {
      // The path names the column. The parser's own message would quote its value.
      const path = ParseResult.ArrayFormatter.formatErrorSync(error)[0]?.path.join(".")
      return new BadRows({ branch, message: `The rows do not match their schema, at [${path}].` })
    })
  )

/** MySQL gives a DECIMAL, and so any SUM of integers, as a string. */
const Sum = Schema.NumberFromString

export const revenue = panel(
  "revenue",
  Schema.Array(Schema.Struct({ day: Schema.String, cents: Sum })),
  (sql) => sql`
    SELECT DATE_FORMAT(placed, '%a') AS day, SUM(qty * price) AS cents
    FROM orders JOIN products ON products.id = product
    WHERE status <> 'draft' GROUP BY placed ORDER BY placed LIMIT 7`
)

export const orders = panel(
  "orders",
  Schema.Array(Schema.Struct({ status: Schema.Literal("draft", "paid", "shipped"), total: Schema.Int })),
  (sql) => sql`SELECT status, COUNT(*) AS total FROM orders GROUP BY status ORDER BY total DESC LIMIT 3`
)

export const stock = panel(
  "stock",
  Schema.Array(Schema.Struct({ title: Schema.String, units: Schema.Int })),
  (sql) => sql`SELECT title, units FROM products ORDER BY units LIMIT 4`
)

export const sellers = panel(
  "sellers",
  Schema.Array(Schema.Struct({ title: Schema.String, sold: Sum })),
  (sql) => sql`
    SELECT title, SUM(qty) AS sold FROM orders JOIN products ON products.id = product
    GROUP BY title ORDER BY sold DESC, title LIMIT 4`
)

export const ratings = panel(
  "ratings",
  Schema.Array(Schema.Struct({ stars: Schema.Int, total: Schema.Int })),
  (sql) => sql`SELECT stars, COUNT(*) AS total FROM reviews GROUP BY stars ORDER BY stars DESC LIMIT 5`
)
