// Where each tenant's rows are.
import type { Rejected, Shards } from "@effect-fanout/core"
import { type Mysql, MysqlShards } from "@effect-fanout/mysql"
import { Context, Effect, type Layer, Record, type Redacted } from "effect"
import { NotFound } from "./domain.js"

export class TenantShards extends Context.Tag("TenantShards")<TenantShards, Shards.Shards<string, NotFound>>() {}

export interface Layout {
  readonly shards: Readonly<Record<string, { readonly url: Redacted.Redacted<string>; readonly schema?: string }>>
  /** Each tenant's shard. The route is an Effect, so a table or a cache can take this map's place. */
  readonly directory: ReadonlyMap<string, string>
}

/** Provides the set, and a `Database` and `SqlClient` that go to the current shard. */
export const shardsLayer = ({ directory, shards }: Layout): Layer.Layer<TenantShards | Mysql.Services, Rejected> =>
  MysqlShards.layer(
    {
      shards: Record.map(shards, (place) => ({ ...place, ledger: true, timeZone: "+00:00" })),
      route: (tenant: string) =>
        Effect.fromNullable(directory.get(tenant)).pipe(
          Effect.mapError(() => new NotFound({ message: "There is no such tenant." }))
        )
    },
    TenantShards
  )
