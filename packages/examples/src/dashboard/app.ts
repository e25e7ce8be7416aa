import { HttpRouter, HttpServerRequest, HttpServerResponse } from "@effect/platform"
import { Database, Timeline } from "@effect-fanout/core"
import type { Duration } from "effect"
import { Effect, Either, Stream } from "effect"
import { causes } from "./causes.js"
import { Faults, modes } from "./faults.js"
import { load, statuses } from "./load.js"
import * as View from "./view.js"

const page = Effect.fn(function* (budget: Duration.Duration, faults: Faults) {
  const db = yield* Database.Database
  const timeline = yield* Timeline.make
  // When the client goes away this fiber is interrupted, and that kills its queries.
  const [elapsed, result] = yield* load(budget, faults).pipe(timeline.record, Effect.either, Effect.timed)
  const status = Either.match(result, { onRight: () => 200, onLeft: ({ _tag }) => statuses[_tag] })

  // The panels go out on time. The causes follow, and the timeline once the clean-up, which it shows, has ended.
  const panels = Effect.succeed(View.panels({ budget, elapsed, faults, result, status }))
  const afterwards = timeline.settled.pipe(
    Effect.andThen(Effect.all({ events: timeline.events, pool: db.stats })),
    Effect.map(({ events, pool }) => View.afterwards(events, pool, budget))
  )
  const body = Stream.concat(panels, causes(result)).pipe(
    Stream.concat(afterwards),
    Stream.map(({ text }) => text),
    Stream.encodeText
  )
  return HttpServerResponse.stream(body, {
    status,
    contentType: "text/html; charset=utf-8",
    headers: { "cache-control": "no-store" }
  })
})

const badRequest = HttpServerResponse.text(`A panel's mode must be one of: ${modes.join(", ")}.\n`, { status: 400 })

const health = Database.Database.pipe(
  Effect.flatMap((db) => db.stats),
  Effect.map((pool) => HttpServerResponse.unsafeJson(pool))
)

/** `/` is the page, and `/health` is the pool as JSON. */
export const app = (budget: Duration.Duration): HttpRouter.HttpRouter<never, Database.Database> =>
  HttpRouter.empty.pipe(
    HttpRouter.get(
      "/",
      Effect.matchEffect(HttpServerRequest.schemaSearchParams(Faults), {
        onSuccess: (faults) => page(budget, faults),
        onFailure: () => badRequest
      })
    ),
    HttpRouter.get("/health", health)
  )
