// Draws a panel of bars for each table that names a column. Its text is all our own, so none is escaped.
import type { Table } from "./workload.js"

const panel = { width: 430, height: 264, label: 150, bar: 220, row: 22 }

export const figure = (value: number): number => Number(value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2))

const draw = ({ chart = "", rows, title }: Table, index: number): string => {
  const longest = Math.max(...rows.map((row) => Number(row[chart])))
  const bars = rows.map((row, line) => {
    const name = String(Object.values(row)[0])
    const value = Number(row[chart])
    const length = Math.round((panel.bar * value) / longest)
    const y = 50 + line * panel.row
    const fill = name.startsWith("effect-fanout") ? "#2563eb" : "#a8b1bd"
    return `<text x="${panel.label - 8}" y="${y + 12}" text-anchor="end">${name}</text>
<rect x="${panel.label}" y="${y}" width="${length}" height="16" rx="2" fill="${fill}"/>
<text x="${panel.label + length + 6}" y="${y + 12}">${figure(value)}</text>`
  })
  return `<g transform="translate(${10 + (index % 2) * panel.width} ${Math.floor(index / 2) * panel.height})">
<text y="22" font-size="14" font-weight="600">${title}</text>
<text y="39" fill="#59636e">${chart}; lower is better</text>
${bars.join("\n")}
</g>`
}

export const chart = (tables: ReadonlyArray<Table>): string => {
  const drawn = tables.filter((table) => table.chart !== undefined)
  const size = `width="${2 * panel.width + 20}" height="${Math.ceil(drawn.length / 2) * panel.height}"`
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="system-ui, sans-serif" font-size="12" fill="#1f2328">
<rect ${size} fill="#fff"/>
${drawn.map(draw).join("\n")}
</svg>
`
}
