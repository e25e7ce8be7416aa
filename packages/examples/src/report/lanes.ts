// Sorts a timeline's events into one lane a connection, and one row a statement.
import type { Timeline } from "@effect-fanout/core"
import type { Duration } from "effect"

/** Something that the library records no event for, such as a refusal. */
export interface Note {
  readonly label: string
  readonly result: string
  readonly at: ReadonlyArray<bigint>
  /** By default it goes in the caller's lane. */
  readonly connection?: number
}

/** The words that a timeline lacks, since it holds no SQL and no values. */
export interface Captions {
  /** One for each statement, in the order of sending. By default its branch. */
  readonly statements?: ReadonlyArray<string>
  readonly notes?: ReadonlyArray<Note>
  /** The deadline to mention if none passed. */
  readonly budget?: Duration.DurationInput
}

export interface Statement {
  readonly label: string
  readonly sent: Timeline.Event
  readonly events: Array<Timeline.Event>
}

export interface Lane {
  readonly title: string
  readonly connection: number | undefined
  readonly statements: Array<Statement>
}

export const find = ({ events }: Statement, tag: Timeline.Event["_tag"]): Timeline.Event | undefined =>
  events.find(({ _tag }) => _tag === tag)

export const toLanes = (events: ReadonlyArray<Timeline.Event>, labels: ReadonlyArray<string>): ReadonlyArray<Lane> => {
  const lanes = new Map<string, Lane>()
  let sent = 0
  for (const event of events) {
    const { branch, connection, database } = event
    if (connection === undefined) continue
    const title = `${database === "default" ? "" : `${database} · `}connection ${connection}`
    const lane = lanes.get(title) ?? { title, connection, statements: [] }
    if (event._tag === "Sent") {
      lane.statements.push({ label: labels[sent++] ?? branch ?? `statement ${sent}`, sent: event, events: [] })
      lanes.set(title, lane)
      continue
    }
    // A connection can go on to its next statement before the last answer is reaped.
    const owner = lane.statements.findLast((one) => event._tag !== "Reaped" || one.events.length > 0)
    owner?.events.push(event)
  }
  return [...lanes.values()]
}
