import { FaultProxy, LocalServer } from "@effect-fanout/mysql/testing"
import { Effect, type Scope } from "effect"
import { expectTypeOf } from "vitest"

const proxied = Effect.flatMap(LocalServer.make(), (server) => FaultProxy.make(server.url))

expectTypeOf(proxied).toEqualTypeOf<
  Effect.Effect<FaultProxy.FaultProxy, LocalServer.LocalServerError | FaultProxy.FaultProxyError, Scope.Scope>
>()

// @ts-expect-error A URL holds a password, so it must be Redacted.
FaultProxy.make("mysql://app@127.0.0.1/app")

// @ts-expect-error There are two flavours.
LocalServer.make({ flavor: "postgres" })
