import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { startDashboard } from "../test/process.js"
import { openPage } from "./chromium.js"

const visit = async (page, url) => {
  const region = (name) => page.getByRole("region", { name, exact: true })
  const textOf = (name) => region(name).textContent()
  /** Clicks a panel's switch, and gives the status of the page that follows. */
  const choose = async (panel, mode) => {
    const [response] = await Promise.all([
      page.waitForNavigation(),
      region(panel).getByRole("link", { name: mode, exact: true }).click()
    ])
    expect(await region(panel).locator("[aria-current]").textContent()).toBe(mode)
    return response.status()
  }
  const requested = []
  page.on("request", (request) => requested.push(new URL(request.url()).origin))

  expect((await page.goto(url)).status()).toBe(200)
  expect(await page.locator(".panel .figure").allTextContents()).toEqual([
    "€1,208 this week",
    "120 orders",
    "1 sold out",
    "Cocoa sells best",
    "79 reviews"
  ])
  expect(await textOf("Low stock")).toContain("Bread & jam")
  expect(await region("Timeline").getByRole("img").isVisible()).toBe(true)

  expect(await choose("Best sellers", "slow")).toBe(200)
  expect(await textOf("Best sellers")).toMatch(/DeadlineExceeded.*"sellers" unfinished/)
  // On a busy machine the look at the server can be late, and the page then says that it cannot tell.
  const cause = region("Best sellers").locator(".cause")
  for (let tries = 0; tries < 3 && (await cause.textContent()).startsWith("Unknown"); tries++) await page.reload()
  expect(await cause.textContent()).toBe("Working The server was still at it: User sleep.")
  expect(await page.locator(".cause").count()).toBe(1)
  expect(await textOf("Timeline")).toMatch(/sellers\s*killed, connection kept/)
  expect(await textOf("Pool")).toContain("in use0")
  expect(await textOf("Orders")).toContain("120 orders")

  expect(await choose("Ratings", "broken")).toBe(200)
  expect(await textOf("Ratings")).toMatch(/SqlError.*errno 1054/)
  expect(await page.getByRole("status").textContent()).toMatch(/^200 OK in \d+ ms, 2 missing$/)

  expect(await choose("Revenue", "broken")).toBe(502)
  expect(await page.getByRole("alert").textContent()).toMatch(/"revenue".*errno 1054/)
  expect(await textOf("Orders")).toContain("Not shown")

  await choose("Best sellers", "ok")
  expect(await choose("Revenue", "slow")).toBe(504)
  expect(await region("Revenue").locator(".cause").isVisible()).toBe(true)
  expect(await choose("Revenue", "ok")).toBe(200)

  await page.setViewportSize({ width: 375, height: 700 })
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375)
  expect([...new Set(requested)]).toEqual([url])
}

it.scopedLive("a visitor spoils panels and sees why they are missing, and SIGTERM ends the service", () =>
  Effect.gen(function* () {
    // On a busy machine, healthy panels could miss the usual 300 ms.
    const { child, ended, url } = yield* startDashboard(["--budget", "2000"])
    const page = yield* openPage
    yield* Effect.promise(() => visit(page, url))

    child.kill("SIGTERM")
    expect(yield* ended).toMatchObject({ code: 0, stderr: "" })
  })
)
