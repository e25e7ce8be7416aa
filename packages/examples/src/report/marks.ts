// The shapes of a timeline. They use attributes and no style sheet, so the picture looks the same wherever it is put.
import { type Markup, markup } from "./markup.js"

export const colors = {
  ink: "#1c2433",
  faint: "#5b6678",
  grid: "#dde2ea",
  band: "#f4f6fa",
  running: "#3b74e0",
  good: "#15905a",
  cleanup: "#eda32b",
  drained: "#9a5b00",
  bad: "#d23b3b",
  poll: "#7c52d9"
}

/** Draws around a point. */
export type Mark = (x: number, y: number) => Markup

const round = (value: number) => Math.round(value * 10) / 10

const at =
  (shape: Markup): Mark =>
  (x, y) =>
    markup`<g transform="translate(${round(x)} ${y})">${shape}</g>`

export const sent = at(markup`<path d="M0 -8V8" stroke="${colors.ink}" stroke-width="2"/>`)
export const ready = at(markup`<circle r="4.5" fill="${colors.good}" stroke="#fff" stroke-width="1.5"/>`)
export const failed = at(markup`<circle r="4.5" fill="${colors.bad}" stroke="#fff" stroke-width="1.5"/>`)
export const drained = at(markup`<circle r="4.5" fill="${colors.drained}" stroke="#fff" stroke-width="1.5"/>`)
export const reaped = at(markup`<circle r="7.5" fill="none" stroke="${colors.ink}" stroke-width="1.5"/>`)
export const poll = at(markup`<path d="M0 -6L6 0L0 6L-6 0Z" fill="${colors.poll}" stroke="#fff"/>`)
export const kill = at(markup`<path d="M-5 -15H5L0 -6Z" fill="${colors.bad}"/>`)
export const refused = at(markup`<path d="M-4 -4L4 4M4 -4L-4 4" stroke="${colors.bad}" stroke-width="2"/>`)

export const bar = (from: number, to: number, y: number, color: string, height = 10): Markup =>
  markup`<rect x="${round(from)}" y="${y - height / 2}" width="${round(Math.max(to - from, 2))}" height="${height}" fill="${color}"/>`

export const rule = (x: number, from: number, to: number): Markup =>
  markup`<path d="M${round(x)} ${from}V${to}" stroke="${colors.grid}"/>`

export const deadline = (x: number, from: number, to: number): Markup =>
  markup`<path d="M${round(x)} ${from}V${to}" stroke="${colors.bad}" stroke-width="1.5" stroke-dasharray="5 3"/>`

export interface TextStyle {
  readonly color?: string
  readonly anchor?: "start" | "middle" | "end"
  readonly size?: number
  readonly weight?: number
}

export const text = (x: number, y: number, words: string, style: TextStyle = {}): Markup => {
  const { anchor = "start", color = colors.ink, size = 13, weight = 400 } = style
  return markup`<text x="${round(x)}" y="${y + 4}" fill="${color}" text-anchor="${anchor}" font-size="${size}" font-weight="${weight}">${words}</text>`
}

const key: ReadonlyArray<readonly [string, Mark]> = [
  ["sent", sent],
  ["running", (x, y) => bar(x - 9, x + 9, y, colors.running)],
  ["ready", ready],
  ["error", failed],
  ["reaped", reaped],
  ["poll", poll],
  ["deadline", (x, y) => deadline(x, y - 7, y + 7)],
  ["KILL", (x, y) => kill(x, y + 10)],
  ["clean-up", (x, y) => bar(x - 9, x + 9, y, colors.cleanup)],
  ["drained", drained]
]

export const legend = (width: number, y: number): ReadonlyArray<Markup> =>
  key.map(([name, mark], index) => {
    const x = width / 2 + (index - key.length / 2) * 94 + 16
    return markup`${mark(x, y)}${text(x + 14, y, name, { color: colors.faint, size: 12 })}`
  })
