// Orders on a cluster. Writes follow the primary through a failover, and a customer always sees their own order.
import {
  Cluster,
  Database,
  Deadline,
  type DeadlineExceeded,
  type OutcomeUnknown,
  type Rejected,
  type SqlError
} from "@effect-fanout/core"
import { MysqlCluster } from "@effect-fanout/mysql"
import { Effect, type Layer, type Redacted } from "effect"

type Url = Redacted.Redacted<string>
type Failure = SqlError | Rejected | DeadlineExceeded

/** No server is named as the primary: the cluster asks them. */
export const clusterLayer = (a: Url, b: Url, c: Url): Layer.Layer<MysqlCluster.Services, Rejected> =>
  MysqlCluster.layer({ servers: { a: { url: a }, b: { url: b }, c: { url: c } } })

/** Gives the position to keep for the customer, in a cookie for example. */
export const placeOrder = (
  id: number,
  item: string
): Effect.Effect<string, Failure | OutcomeUnknown, Cluster.Cluster> =>
  Effect.gen(function* () {
    const { position, primary } = yield* Cluster.Cluster
    yield* primary.transaction(primary`INSERT INTO orders (id, item) VALUES (${id}, ${item})`).pipe(
      // A transaction that a failover cuts off before its COMMIT is safe to run again.
      Effect.retry({ while: Database.isRetryable, times: 3 })
    )
    return yield* position
    // During an election the write waits, so the deadline should outlast one.
  }).pipe(Deadline.within("30 seconds"))

export const listOrders = (after: string | undefined): Effect.Effect<ReadonlyArray<string>, Failure, Cluster.Cluster> =>
  Effect.gen(function* () {
    const { replicas } = yield* Cluster.Cluster
    const rows = yield* replicas.read((db) => db.query(db<{ item: string }>`SELECT item FROM orders ORDER BY id`), {
      after
    })
    return rows.map(({ item }) => item)
  }).pipe(Deadline.within("5 seconds"))
