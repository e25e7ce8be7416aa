import { LocalServer } from "@effect-fanout/mysql/testing"
import { ConfigProvider, Effect, Redacted } from "effect"

/** A primary and a replica that last as long as the scope, and a layer that gives the service their addresses. */
export const throwawayServers = Effect.gen(function* () {
  const { primary, promote, replicas } = yield* LocalServer.replicated({ replicas: 1 })
  const replica = replicas[0]!
  const urls = ConfigProvider.fromUnknown({ A_URL: Redacted.value(primary.url), B_URL: Redacted.value(replica.url) })
  return { primary, promote, replica, Addresses: ConfigProvider.layerAdd(urls, { asPrimary: true }) }
})
