import { Shards } from "@effect-fanout/core"
import type { KeyType } from "@effect-fanout/core/internal"
import type { FakeServer } from "@effect-fanout/core/testing"
import { expect } from "@effect/vitest"
import { Effect, Logger, Record } from "effect"
import { onFake } from "./onFake.js"

/** A key as simple as can be. MySQL's own are tested on real servers. */
const integer: KeyType = {
  name: "integer",
  hasExtremes: true,
  tokenIsValue: true,
  refusal: () => undefined,
  token: (_, column) => column,
  isToken: (text) => /^\d+$/.test(text),
  condition: (sql, column, operator, token) => sql`${column} ${sql.literal(operator)} ${token}`,
  ranking: () => ({ rank: (token) => token, compare: (a, b) => Number(a) - Number(b) })
}

export const by = <const Column extends string>(column: Column, direction: "asc" | "desc" = "asc") => ({
  column,
  direction,
  type: integer
})

/** A server for each shard, with this script for every SELECT. `warnings` has those of the set itself. */
export const onFakes = <Name extends string, Key = string, E = never>(
  scripts: Readonly<Record<Name, FakeServer.Script>>,
  options: Shards.Options<Key, E> = {}
) =>
  Effect.gen(function* () {
    const fakes = yield* Effect.all(
      Record.map(scripts as Record<string, FakeServer.Script>, (SELECT) => onFake({}, { SELECT }))
    )
    const warnings: Array<string> = []
    const logger = Logger.make(({ message }) => void warnings.push(String(message)))
    const shards = yield* Shards.make(
      Record.map(fakes, ({ db }) => db),
      options
    ).pipe(Effect.provide(Logger.replace(Logger.defaultLogger, logger)))
    const servers = Record.map(fakes, ({ server }) => server) as Record<Name, FakeServer.FakeServer>
    return { shards, servers, warnings }
  })

export const invalid = (text: string) => ({
  _tag: "Rejected",
  reason: "invalid",
  message: expect.stringContaining(text)
})
