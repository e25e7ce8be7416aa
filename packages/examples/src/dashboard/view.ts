import type { Database, Timeline } from "@effect-fanout/core"
import { Duration, Either, Record } from "effect"
import { STATUS_CODES } from "node:http"
import { type Markup, markup } from "../report/markup.js"
import { head } from "../report/page.js"
import { timelineSvg } from "../report/timeline.js"
import { charts, poolChart } from "./charts.js"
import { type Faults, modes } from "./faults.js"
import type { Page, PageError } from "./load.js"
import { style } from "./style.js"

type Name = keyof Page

const titles: Record<Name, readonly [title: string, need: "required" | "optional"]> = {
  revenue: ["Revenue", "required"],
  orders: ["Orders", "required"],
  stock: ["Low stock", "required"],
  sellers: ["Best sellers", "optional"],
  ratings: ["Ratings", "optional"]
}

const switches = (name: Name, faults: Faults) =>
  modes.map((mode) => {
    const chosen = Object.entries({ ...faults, [name]: mode }).filter(([, value]) => value !== "ok")
    const current = mode === (faults[name] ?? "ok") && markup` aria-current="true"`
    return markup`<a href="/?${new URLSearchParams(chosen as Array<[string, string]>).toString()}"${current}>${mode}</a>`
  })

/** An error's message holds no SQL, value or credential, so a visitor may see it. */
const reason = ({ _tag, message }: PageError, tone: string) =>
  markup`<p class="missing ${tone}"><b>${_tag}</b>${message}</p>`

const blamed = (error: PageError, name: Name) =>
  error._tag === "DeadlineExceeded" ? error.branches.includes(name) : error.branch === name

export interface Answer {
  readonly result: Either.Either<Page, PageError>
  readonly status: number
  readonly faults: Faults
  readonly budget: Duration.Duration
  readonly elapsed: Duration.Duration
}

/** The first part of the page. */
export const panels = ({ budget, elapsed, faults, result, status }: Answer): Markup => {
  const drawn = Either.map(result, charts)
  const body = (name: Name) =>
    Either.match(drawn, {
      onRight: (all) => Either.getOrElse(all[name], (error) => reason(error, "partial")),
      onLeft: (error) =>
        blamed(error, name) ? reason(error, "bad") : markup`<p class="missing">Not shown, since the request failed.</p>`
    })
  const card = (name: Name) => {
    const [title, need] = titles[name]
    return markup`<section class="card panel ${need}" id="${name}" aria-label="${title}">
  <h2>${title} <small>${need}</small></h2>${body(name)}<nav aria-label="Faults of ${title}">${switches(name, faults)}</nav>
</section>`
  }
  const missing = Either.isRight(drawn) ? Object.values(drawn.right).filter(Either.isLeft).length : 0
  const tone = Either.isLeft(result) ? "bad" : missing > 0 ? "partial" : "good"
  return markup`${head("Shop dashboard", style)}
<header>
  <h1>Shop dashboard</h1>
  <span class="badge ${tone}" role="status">${status} ${STATUS_CODES[status]} in ${Math.round(Duration.toMillis(elapsed))} ms${missing > 0 && `, ${missing} missing`}</span>
  <p>Five queries run side by side under one budget of ${Duration.toMillis(budget)} ms. Spoil a panel, and see what the request does.</p>
</header>
${Either.isLeft(result) && markup`<p class="alert" role="alert"><b>A required panel is missing.</b> ${result.left.message}</p>`}
<main class="cards">${Record.keys(titles).map(card)}`
}

/** The rest of the page: the pool, and what the request did. */
export const afterwards = (
  events: ReadonlyArray<Timeline.Event>,
  pool: Database.Stats,
  budget: Duration.Duration
): Markup => markup`
<section class="card pool" aria-label="Pool"><h2>Pool, after this request</h2>${poolChart(pool)}</section>
<section class="timeline" aria-label="Timeline"><h2>This request</h2><figure>${timelineSvg(events, { budget })}</figure></section>
</main>`
