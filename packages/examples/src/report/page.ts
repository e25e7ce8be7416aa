// The frame and the styles that the reports and the dashboard share.
import { type Markup, markup } from "./markup.js"

const style = markup`
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 1080px; padding: 32px 24px; background: #eef1f6; color: #1c2433;
  font: 15px/1.5 system-ui, Helvetica, Arial, sans-serif }
h1 { margin: 0; font-size: 28px; letter-spacing: -0.02em }
h2 { margin: 0 0 8px; font-size: 12px; letter-spacing: 0.06em; text-transform: uppercase; color: #5b6678 }
header { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 14px; margin-bottom: 20px }
header p { flex-basis: 100%; margin: 0; color: #5b6678 }
footer { margin-top: 16px; font-size: 13px; color: #5b6678 }
figure { margin: 0 0 16px; overflow-x: auto }
figure svg { display: block; width: 100%; min-width: 760px; height: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 5px 12px 5px 0; text-align: left; border-top: 1px solid #e6eaf1 }
th { border: 0; font-size: 13px; font-weight: 400; color: #5b6678 }
.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(290px, 1fr)); gap: 16px; margin-bottom: 16px }
.card { padding: 16px 20px; background: #fff; border: 1px solid #dde2ea; border-radius: 10px }
.badge { padding: 2px 12px; border-radius: 99px; font-size: 13px; font-weight: 600 }
.badge.good { background: #d5f2e3; color: #0b6b41 }
.badge.partial { background: #fdeccb; color: #8a5200 }
.badge.bad { background: #fbdcdc; color: #a82626 }
.checks { margin: 0; padding: 0; list-style: none }
.checks li { padding: 3px 0 }
.checks .good b { color: #15905a }
.checks .bad { color: #d23b3b }
`

/** The start of a self-contained page. HTML needs no closing tags for it, so the body can follow in parts. */
export const head = (title: string, moreStyle?: Markup): Markup => markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${style}${moreStyle}</style>
`

export const table = (columns: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<unknown>>): Markup =>
  markup`<table><thead><tr>${columns.map((name) => markup`<th>${name}</th>`)}</tr></thead><tbody>
${rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${String(cell ?? null)}</td>`)}</tr>\n`)}</tbody></table>`
