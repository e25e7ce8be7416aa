// Draws a table as one line for each name, on a logarithmic x axis. Its text is all our own, so none is escaped.
import { Array } from "effect"
import type { Table } from "./workload.js"

const size = `width="720" height="360"`
const plot = { left: 56, top: 60, width: 460, height: 250 }
const ours = ["#2563eb", "#0891b2", "#7c3aed"]
const theirs = ["#57606a", "#b45309", "#be123c", "#4d7c0f", "#a8b1bd"]

export const curves = ({ curves: { x, y } = { x: "", y: "" }, rows, title }: Table): string => {
  const ticks = Array.dedupe(rows.map((row) => Number(row[x])))
  const [least, most] = [Math.min(...ticks), Math.max(...ticks)]
  const across = (value: number) =>
    Math.round(plot.left + (plot.width * Math.log(value / least)) / Math.log(most / least))
  const down = (percent: number) => Math.round(plot.top + plot.height * (1 - percent / 100))
  const [right, bottom] = [across(most), down(0)]

  const grid = [0, 25, 50, 75, 100].map(
    (percent) => `<path d="M${plot.left} ${down(percent)}H${right}" stroke="#e5e7eb"/>
<text x="${plot.left - 8}" y="${down(percent) + 4}" text-anchor="end">${percent}%</text>`
  )
  const labels = ticks.map(
    (tick) => `<text x="${across(tick)}" y="${bottom + 18}" text-anchor="middle">${tick}×</text>`
  )
  const [ourColours, theirColours] = [[...ours], [...theirs]]
  const series = Object.entries(Array.groupBy(rows, (row) => String(Object.values(row)[0])))
  const lines = series.map(([name, own], index) => {
    const isOurs = name.startsWith("effect-fanout")
    const colour = (isOurs ? ourColours : theirColours).shift() ?? "#000"
    const stroke = `fill="none" stroke="${colour}" stroke-width="${isOurs ? 3 : 1.5}"`
    const points = own.map((row) => `${across(Number(row[x]))},${down(Number(row[y]))}`)
    const legend = plot.top + 22 * index
    return `<polyline points="${points.join(" ")}" ${stroke}/>
<path d="M${right + 20} ${legend}h20" ${stroke}/>
<text x="${right + 46}" y="${legend + 4}">${name}</text>`
  })
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="system-ui, sans-serif" font-size="12" fill="#1f2328">
<rect ${size} fill="#fff"/>
<text x="10" y="22" font-size="14" font-weight="600">${title}</text>
<text x="10" y="39" fill="#59636e">${y}; higher is better</text>
<text x="${(plot.left + right) / 2}" y="${bottom + 38}" text-anchor="middle" fill="#59636e">${x}</text>
${[...grid, ...labels, ...lines].join("\n")}
</svg>
`
}
