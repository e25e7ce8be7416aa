// Why each late panel was late. The server is asked once the deadline has passed, so this follows the panels.
import type { Diagnosis } from "@effect-fanout/core"
import { Array, Effect, Either } from "effect"
import { type Markup, markup } from "../report/markup.js"
import type { Page, PageError } from "./load.js"

/** A visitor is shown no SQL and no table's name. */
const sentence = (why: Diagnosis.Diagnosis): string => {
  switch (why._tag) {
    case "RowLock":
      return "Another transaction held its rows."
    case "MetadataLock":
      return "It waited behind a migration or a table lock."
    case "PoolBusy":
      return `It waited for one of ${why.holders.length} busy connections.`
    case "Working":
      return `The server was still at it: ${why.state}.`
    case "Unknown":
      return `We cannot tell why (${why.reason}).`
  }
}

/** Each cause moves itself into its panel, which the browser already has. */
export const causes = (result: Either.Either<Page, PageError>): Effect.Effect<Markup> => {
  const errors: ReadonlyArray<PageError> = Either.match(result, {
    onLeft: (error) => [error],
    onRight: ({ ratings, sellers }) => Array.getLefts([sellers, ratings])
  })
  const late = errors.flatMap((error) => (error._tag === "DeadlineExceeded" ? error.unfinished : []))
  const notes = Effect.forEach(late, ({ branch, diagnosis }) =>
    Effect.map(
      diagnosis,
      (why) => markup`<p class="cause" data-panel="${branch}"><b>${why._tag}</b> ${sentence(why)}</p>`
    )
  )
  return Effect.map(
    notes,
    (all) => markup`${all}<script>
for (const cause of document.querySelectorAll(".cause")) document.getElementById(cause.dataset.panel).lastElementChild.before(cause)
</script>`
  )
}
