import type { Report } from "../runner/perform.js"
import { markup } from "./markup.js"
import { head, table } from "./page.js"
import { timelineSvg } from "./timeline.js"

const json = (value: unknown) => `${JSON.stringify(value, undefined, 2)}\n`

const check = ([name, held]: readonly [string, boolean]) =>
  markup`<li class="${held ? "good" : "bad"}"><b>${held ? "✓" : "✗"}</b> ${name}</li>\n`

const html = (report: Report) => {
  const { counters, failed, versions } = report
  const checks = Object.entries(report.checks)
  return markup`${head(report.name)}
<header>
  <h1>${report.name}</h1>
  <span class="badge ${failed.length === 0 ? "good" : "bad"}">${checks.length - failed.length} of ${checks.length} checks passed</span>
  <p>${report.about}</p>
</header>
<figure>${timelineSvg(report.events, report.captions)}</figure>
<div class="cards">
  <section class="card"><h2>Result</h2>${table(report.columns, report.rows)}</section>
  <section class="card"><h2>Checks</h2><ul class="checks">${checks.map(check)}</ul></section>
</div>
<footer>polls: ${counters.polls} · reaps: ${counters.reaps} · server ${versions.server} · ${versions.driver} · Node ${versions.node}</footer>
`
}

/** What a run writes, by file name. */
export const files: Readonly<Record<string, (report: Report) => string>> = {
  "result.json": ({ columns, name, rows }) => json({ scenario: name, columns, rows }),
  "metrics.json": ({ checks, counters, details = {}, versions }) => json({ versions, counters, checks, details }),
  "result.html": (report) => html(report).text,
  "timeline.svg": ({ captions, events }) => `${timelineSvg(events, captions).text}\n`
}
