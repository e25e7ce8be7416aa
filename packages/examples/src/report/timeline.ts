// Draws a timeline as SVG: the caller's lane, then one lane a connection.
import type { Timeline } from "@effect-fanout/core"
import { Duration } from "effect"
import { type Captions, find, type Note, type Statement, toLanes } from "./lanes.js"
import * as Marks from "./marks.js"
import { type Markup, markup } from "./markup.js"

const { colors, text } = Marks

const width = 1000
const plot = { left: 270, right: 760, top: 48 }
const rowHeight = 26
const titleHeight = 18
const mostStatements = 40
const small = { color: colors.faint, size: 11 }

interface Scale {
  readonly x: (at: bigint) => number
  /** Milliseconds since the first event, as text. */
  readonly time: (at: bigint) => string
  readonly ticks: ReadonlyArray<bigint>
  readonly end: bigint
}

interface Row {
  readonly label: string
  readonly result: string
  readonly color: string
  readonly draw: (y: number) => Markup
}

const millis = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, useGrouping: false })

const toScale = (start: bigint, end: bigint): Scale => {
  const span = Math.max(Number(end - start), 100_000)
  const unit = 10 ** Math.floor(Math.log10(span / 8))
  const step = unit * ([1, 2, 5].find((factor) => span / (unit * factor) <= 8) ?? 10)
  return {
    x: (at) => plot.left + (Number(at - start) / span) * (plot.right - plot.left),
    time: (at) => `${millis.format(Number(at - start) / 1e6)} ms`,
    ticks: Array.from({ length: Math.floor(span / step) + 1 }, (_, index) => start + BigInt(index * step)),
    end
  }
}

const cleanups: Readonly<Record<string, string>> = {
  cancelled: "killed, connection kept",
  drained: "drained, connection kept",
  closed: "connection closed",
  unconfirmed: "closed, KILL unconfirmed"
}

const outcome = (statement: Statement, { time }: Scale): Pick<Row, "result" | "color"> => {
  const [ready, reaped, cleaned] = [find(statement, "Ready"), find(statement, "Reaped"), find(statement, "Cleaned")]
  if (cleaned) return { result: cleanups[cleaned.detail ?? ""] ?? "cleaned up", color: colors.drained }
  if (!ready) return { result: "unfinished", color: colors.faint }
  if (ready.detail === "error") return { result: `error at ${time(ready.at)}`, color: colors.bad }
  return { result: reaped ? `reaped at ${time(reaped.at)}` : "ready, never reaped", color: colors.faint }
}

const markOf = ({ _tag, detail }: Timeline.Event): Marks.Mark | undefined => {
  if (_tag === "Drained") return Marks.drained
  if (_tag === "Ready") return detail === "error" ? Marks.failed : Marks.ready
  return _tag === "Reaped" ? Marks.reaped : _tag === "Kill" ? Marks.kill : undefined
}

const statementRow = (statement: Statement, scale: Scale): Row => {
  const { end, x } = scale
  const when = (tag: Timeline.Event["_tag"]) => find(statement, tag)?.at
  const [sent, ready, reaped, cleanup] = [statement.sent.at, when("Ready"), when("Reaped"), when("Cleanup")]
  return {
    label: statement.label,
    ...outcome(statement, scale),
    draw: (y) =>
      markup`${[
        Marks.bar(x(sent), x(ready ?? cleanup ?? end), y, colors.running),
        ready !== undefined && reaped !== undefined && Marks.bar(x(ready), x(reaped), y, colors.good, 2),
        cleanup !== undefined && Marks.bar(x(cleanup), x(when("Cleaned") ?? end), y, colors.cleanup),
        Marks.sent(x(sent), y),
        statement.events.map((event) => markOf(event)?.(x(event.at), y))
      ]}`
  }
}

const pointsRow = ({ at, label, result }: Note, mark: Marks.Mark, color: string, { x }: Scale): Row => ({
  label,
  result,
  color,
  draw: (y) => markup`${at.map((one) => mark(x(one), y))}`
})

const clipped = (words: string, most: number) => (words.length > most ? `${words.slice(0, most - 1)}…` : words)

const drawRow = ({ color, draw, label, result }: Row, y: number) =>
  markup`${text(24, y, clipped(label, 34))}${draw(y)}${text(plot.right + 28, y, clipped(result, 30), { color, size: 12 })}\n`

const drawDeadlines = (passed: ReadonlyArray<bigint>, { x }: Scale, bottom: number) => {
  let free = 0
  return passed.map((at) => {
    const room = x(at) >= free
    if (room) free = x(at) + 60
    const label = room && text(x(at), 18, "deadline", { color: colors.bad, anchor: "middle", size: 12 })
    return markup`${Marks.deadline(x(at), plot.top - 6, bottom)}${label}`
  })
}

/** A picture of the first 40 statements. It has its own background, so it reads on a light or a dark page. */
export const timelineSvg = (all: ReadonlyArray<Timeline.Event>, captions: Captions = {}): Markup => {
  const sends = all.filter(({ _tag }) => _tag === "Sent")
  const firstLeftOut = sends[mostStatements]
  const events = firstLeftOut ? all.slice(0, all.indexOf(firstLeftOut)) : all
  const scale = toScale(events[0]?.at ?? 0n, events.at(-1)?.at ?? 0n)
  const times = (tag: Timeline.Event["_tag"]) => events.filter(({ _tag }) => _tag === tag).map(({ at }) => at)
  const notes = (connection: number | undefined) =>
    (captions.notes ?? [])
      .filter((note) => note.connection === connection)
      .map((note) => pointsRow(note, Marks.refused, colors.bad, scale))

  const polls = times("Poll")
  const pollNote = { label: "polls or waits", result: polls.length === 1 ? "once" : `${polls.length} times`, at: polls }
  const pollRows = polls.length > 0 ? [pointsRow(pollNote, Marks.poll, colors.faint, scale)] : []
  const lanes = [
    { title: "caller", rows: [...pollRows, ...notes(undefined)] },
    ...toLanes(events, captions.statements ?? []).map(({ connection, statements, title }) => ({
      title,
      rows: [...notes(connection), ...statements.map((statement) => statementRow(statement, scale))]
    }))
  ].filter(({ rows }) => rows.length > 0)

  let bottom = plot.top
  const placed = lanes.map((lane) => {
    const [top, height] = [bottom, titleHeight + lane.rows.length * rowHeight + 2]
    bottom += height + 4
    return { ...lane, top, height }
  })

  const passed = times("Deadline")
  const budget = passed.length === 0 && captions.budget !== undefined && Duration.format(captions.budget)
  const remark = firstLeftOut
    ? `the first ${mostStatements} of ${sends.length} statements`
    : sends.length === 0 && "nothing was sent"
  const height = bottom + 40
  return markup`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" role="img" font-family="system-ui, Helvetica, Arial, sans-serif">
<title>A timeline of statements, with one lane a connection</title>
<rect x="0.5" y="0.5" width="${width - 1}" height="${height - 1}" rx="10" fill="#fff" stroke="${colors.grid}"/>
${placed.map(({ height, top }) => markup`<rect x="12" y="${top}" width="${width - 24}" height="${height}" rx="6" fill="${colors.band}"/>`)}
${scale.ticks.map((at) => [Marks.rule(scale.x(at), plot.top - 4, bottom), text(scale.x(at), 34, scale.time(at), { ...small, anchor: "middle" })])}
${drawDeadlines(passed, scale, bottom)}
${budget && text(width - 24, 18, `deadline at ${budget}, not reached →`, { color: colors.bad, anchor: "end", size: 12 })}
${remark && text(24, 34, remark, small)}
${placed.map(({ rows, title, top }) => [
  text(24, top + 12, title, { ...small, weight: 600 }),
  rows.map((row, index) => drawRow(row, top + titleHeight + (index + 0.5) * rowHeight))
])}
${Marks.legend(width, bottom + 19)}
</svg>`
}
