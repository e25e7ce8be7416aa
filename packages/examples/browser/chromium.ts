import { Effect } from "effect"
import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"
import { chromium } from "playwright-core"

const onPath = () =>
  ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync)

const launch = () => {
  const executablePath = process.env.FANOUT_CHROMIUM?.trim() || onPath()
  if (!executablePath) throw new Error("There is no Chromium on PATH. Install it, or set FANOUT_CHROMIUM to its path.")
  return chromium.launch({ executablePath })
}

/** A page in a headless Chromium, which closes with the scope. */
export const openPage = Effect.acquireRelease(Effect.promise(launch), (browser) =>
  Effect.promise(() => browser.close())
).pipe(Effect.andThen((browser) => browser.newPage()))
