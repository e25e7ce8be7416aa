// Where each tenant's rows are.
import type { Shards } from "@effect-fanout/core"
import { MysqlShards } from "@effect-fanout/mysql"
import { Context, Effect, Record, type Redacted } from "effect"
import { NotFound } from "./domain.js"

export class TenantShards extends Context.Tag("TenantShards")<TenantShards, Shards.Shards<string, NotFound>>() {}

export interface Layout {
  readonly shards: Readonly<Record<string, { readonly url: Redacted.Redacted<string>; readonly schema?: string }>>
  /** Each tenant's shard. The route is an Effect, so a table or a cache can take this map's place. */
  readonly directory: ReadonlyMap<string, string>
}

/** Provides the set, and a `Database` and `SqlClient` that go to the current shard. */
export const shardsLayer = ({ directory, shards }: Layout) =>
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
