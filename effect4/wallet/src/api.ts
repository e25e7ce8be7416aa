import { Schema } from "effect"
import { HttpApi, HttpApiEndpoint, HttpApiGroup } from "effect/http-api"
import * as Domain from "./domain.js"

const transfer = HttpApiEndpoint.post("transfer", "/transfers", {
  headers: { "idempotency-key": Schema.String.check(Schema.isPattern(/^[\w-]{1,128}$/)) },
  payload: Domain.Order,
  success: Domain.Receipt,
  error: [Domain.NoSuchAccount, Domain.TooLittleMoney, Domain.KeyReused, Domain.Unavailable]
})

const statement = HttpApiEndpoint.get("statement", "/accounts/:account/statement", {
  params: { account: Domain.AccountId },
  query: { after: Schema.optional(Domain.Position) },
  success: Domain.Statement,
  error: [Domain.NoSuchAccount, Domain.BadPosition, Domain.Unavailable]
})

const ready = HttpApiEndpoint.get("ready", "/ready", { error: Domain.Unavailable })

export class Api extends HttpApi.make("wallet").add(
  HttpApiGroup.make("wallet", { topLevel: true }).add(transfer, statement, ready)
) {}
