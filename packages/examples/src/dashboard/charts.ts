// What each panel draws from its rows.
import type { Database } from "@effect-fanout/core"
import { Either, Number } from "effect"
import { type Markup, markup } from "../report/markup.js"
import type { Page, PageError } from "./load.js"

type Series = ReadonlyArray<readonly [label: string, value: number]>

const euros = new Intl.NumberFormat("en", { style: "currency", currency: "EUR", maximumFractionDigits: 0 })

const total = (series: Series) => Number.sumAll(series.map(([, value]) => value))
const highest = (series: Series) => Math.max(1, ...series.map(([, value]) => value))

const figure = (value: string | number, unit: string) => markup`<p class="figure">${value} <small>${unit}</small></p>`

const bars = (series: Series, most = highest(series)) =>
  markup`<div class="bars">${series.map(
    ([label, value]) =>
      markup`<span>${label}</span><i style="width: ${Math.round((100 * value) / most)}%"></i><b>${value}</b>`
  )}</div>`

const columns = (series: Series) =>
  markup`<div class="columns">${series.map(
    ([label, value]) =>
      markup`<span><i style="height: ${Math.round((80 * value) / highest(series))}px"></i>${label}</span>`
  )}</div>`

/** Each panel's picture, or the reason why it has none. */
export const charts = (page: Page): Record<keyof Page, Either.Either<Markup, PageError>> => {
  const revenue: Series = page.revenue.map(({ cents, day }) => [day, cents / 100])
  const orders: Series = page.orders.map(({ status, total }) => [status, total])
  const stock: Series = page.stock.map(({ title, units }) => [title, units])
  return {
    revenue: Either.right(markup`${figure(euros.format(total(revenue)), "this week")}${columns(revenue)}`),
    orders: Either.right(markup`${figure(total(orders), "orders")}${bars(orders)}`),
    stock: Either.right(markup`${figure(stock.filter(([, units]) => units === 0).length, "sold out")}${bars(stock)}`),
    sellers: Either.map(
      page.sellers,
      (rows) =>
        markup`${figure(rows[0]?.title ?? "Nothing", "sells best")}${bars(rows.map(({ sold, title }) => [title, sold]))}`
    ),
    ratings: Either.map(page.ratings, (rows) => {
      const ratings: Series = rows.map(({ stars, total }) => [`${stars} ★`, total])
      return markup`${figure(total(ratings), "reviews")}${bars(ratings)}`
    })
  }
}

export const poolChart = ({ connecting, idle, inUse, maxConnections, open, waiting }: Database.Stats): Markup =>
  markup`${figure(open, `of ${maxConnections} connections open`)}${bars(
    Object.entries({ idle, "in use": inUse, connecting, waiting }),
    Math.max(maxConnections, waiting)
  )}`
