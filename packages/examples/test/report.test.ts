import { expect, it } from "@effect/vitest"
import { files } from "../src/report/files.js"
import { toLanes } from "../src/report/lanes.js"
import { timelineSvg } from "../src/report/timeline.js"

const event = (millis, _tag, connection?, more = {}) => ({
  _tag,
  at: BigInt(millis * 1e6),
  connection,
  database: "default",
  branch: undefined,
  detail: undefined,
  ...more
})

it("keeps all text as text", () => {
  const text = `<img src="x">&'`
  const html = files["result.html"]({
    name: text,
    about: text,
    columns: [text],
    rows: [[text]],
    checks: { [text]: false },
    failed: [text],
    versions: { node: text, driver: text, server: text },
    counters: { polls: 0, reaps: 0 },
    events: [event(0, "Sent", 1, { database: text, branch: text })],
    captions: { notes: [{ label: text, result: text, at: [0n] }] }
  })
  expect(html).not.toContain("<img")
  expect(html.split("&#60;img src=&#34;x&#34;&#62;&#38;&#39;")).toHaveLength(14)
})

it("gives a reap to its own statement, though the connection has gone on to the next", () => {
  const tags = ["Sent", "Ready", "Sent", "Reaped", "Ready", "Reaped"]
  const [lane] = toLanes(
    tags.map((tag, at) => event(at, tag, 7)),
    ["first"]
  )
  expect(lane.statements.map(({ events, label }) => [label, ...events.map(({ at }) => Number(at) / 1e6)])).toEqual([
    ["first", 1, 3],
    ["statement 2", 4, 5]
  ])
})

it("keeps equal thread ids of different databases apart", () => {
  const lanes = toLanes([event(0, "Sent", 7, { database: "east" }), event(0, "Sent", 7, { database: "west" })], [])
  expect(lanes.map(({ title }) => title)).toEqual(["east · connection 7", "west · connection 7"])
})

it("draws the deadline and the clean-up to scale", () => {
  const { text } = timelineSvg([
    event(0, "Sent", 1),
    event(50, "Deadline"),
    event(50, "Cleanup", 1),
    event(100, "Cleaned", 1, { detail: "cancelled" })
  ])
  const bars = [...text.matchAll(/<rect x="([\d.]+)" y="\d+" width="([\d.]+)" height="10"/g)]
  expect(bars.slice(0, 2).map(([, x, width]) => [x, width])).toEqual([
    ["270", "245"],
    ["515", "245"]
  ])
  expect(text).toMatch(/M515 [^]*>deadline<[^]*killed, connection kept/)
})

it("says when nothing was sent, or too much to draw", () => {
  expect(timelineSvg([]).text).toContain("nothing was sent")
  expect(timelineSvg([event(0, "Deadline")]).text).not.toContain("NaN")
  const many = timelineSvg(Array.from({ length: 100 }, (_, index) => event(index, "Sent", 1))).text
  expect(many).toContain("the first 40 of 100 statements")
  expect(many.match(/>statement \d+</g)).toHaveLength(40)
})
