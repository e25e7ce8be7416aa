// Reads from two replicas. One that stalls or dies costs the caller a few milliseconds, and no error.
import { Deadline, type DeadlineExceeded, type Rejected, Replicas, type SqlError } from "@effect-fanout/core"
import { MysqlReplicas } from "@effect-fanout/mysql"
import { Effect, type Layer, type Redacted } from "effect"

export const replicasLayer = (
  east: Redacted.Redacted<string>,
  west: Redacted.Redacted<string>
): Layer.Layer<Replicas.Replicas, Rejected> =>
  MysqlReplicas.layer({
    replicas: { east: { url: east }, west: { url: west } },
    hedgeAfter: "20 millis",
    // A replica that says it is further behind is not asked.
    maxLag: "5 seconds"
  })

export const findPrice = (
  product: string
): Effect.Effect<string | undefined, SqlError | Rejected | DeadlineExceeded, Replicas.Replicas> =>
  Effect.gen(function* () {
    const replicas = yield* Replicas.Replicas
    const [row] = yield* replicas.read((db) =>
      db.query(db<{ price: string }>`SELECT price FROM products WHERE name = ${product}`)
    )
    return row?.price
  }).pipe(Deadline.within("2 seconds"))
