// The package managers and servers here are small shell scripts: these tests are about choosing, caching and signals.
import { spawn } from "node:child_process"
import { once } from "node:events"
import * as fs from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { fileURLToPath } from "node:url"
import { afterEach, beforeEach, expect, it } from "vitest"

const script = fileURLToPath(new URL("../server.js", import.meta.url))
const servers = { mysql: "echo mysqld Ver 8.4.2 for Linux", mariadb: "echo mariadbd Ver 10.11.19-MariaDB" }

let home
beforeEach(() => {
  home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "a b-")))
  for (const name of ["bin", "cache"]) fs.mkdirSync(join(home, name))
})
afterEach(() => fs.rmSync(home, { recursive: true, force: true }))

const program = (name, body) => {
  fs.writeFileSync(join(home, name), `#!/bin/sh\nPATH=/bin:/usr/bin\n${body}\n`, { mode: 0o755 })
  return join(home, name)
}

// Its fourth argument is the prefix to fill.
const conda = (then = "") =>
  program("bin/micromamba", `mkdir -p "$4/bin" && cp "${program("new", servers.mysql)}" "$4/bin/mysqld"\n${then}`)

const cached = () => fs.readdirSync(join(home, "cache")).sort()

const start = (args, env = {}) => {
  const child = spawn(process.execPath, [script, ...args], {
    env: { PATH: join(home, "bin"), FANOUT_CACHE: join(home, "cache"), ...env }
  })
  const done = Promise.all([once(child, "close"), text(child.stderr)])
  return { child, done: done.then(([[code, signal], said]) => ({ code, signal, said })) }
}

const report = ["/bin/sh", "-c", 'echo "$FANOUT_SERVERS|$FANOUT_MYSQLD|$FANOUT_MARIADBD"']

const run = async (env = {}, args = report) => {
  const { child, done } = start(args, env)
  return { out: (await text(child.stdout)).trim(), ...(await done) }
}

it("uses a server on PATH by what it is, not its name, and downloads nothing", async () => {
  conda()
  const binary = program("bin/mysqld", servers.mariadb)
  const { out, said } = await run({ FANOUT_SERVERS: "", FANOUT_MYSQLD: "", FANOUT_MARIADBD: " " })
  expect(out).toBe(`mariadb||${binary}`)
  expect(said).toContain("Using mariadb 10.11.19")
  expect(cached()).toEqual([])
})

it("prefers a named binary to one on PATH", async () => {
  program("bin/mysqld", servers.mysql)
  const binary = program("mine", servers.mysql)
  expect((await run({ FANOUT_MYSQLD: binary })).out).toBe(`mysql|${binary}|`)
})

it("downloads once what is demanded and missing", async () => {
  conda()
  const env = { FANOUT_SERVERS: "MySQL, mariadb" }
  const out = `mysql,mariadb|${home}/cache/mysql/bin/mysqld|${program("bin/mariadbd", servers.mariadb)}`
  expect(await run(env)).toMatchObject({ out, said: expect.stringContaining("Downloading MySQL 8.4") })
  expect(await run(env)).toMatchObject({ out, said: expect.not.stringContaining("Downloading") })
})

it("keeps nothing of a failed download, tries the next source, and prints the install command", async () => {
  conda("echo disk full; exit 1")
  program("bin/apt-get", "echo no network; exit 100")
  const { code, out, said } = await run()
  expect([code, out, cached()]).toEqual([1, "", []])
  expect(said).toMatch(/disk full[^]*no network[^]* install mariadb/)
})

it("fails when one of two demanded servers cannot be had", async () => {
  program("bin/mysqld", servers.mysql)
  const { code, out, said } = await run({ FANOUT_SERVERS: "mysql,mariadb" })
  expect([code, out]).toEqual([1, ""])
  expect(said).toContain("No mariadb server could be found")
})

it("keeps nothing of an interrupted download, and goes no further", async () => {
  conda("kill -INT $PPID; exec sleep 100")
  const { out, said, signal } = await run()
  expect([signal, out, cached()]).toEqual(["SIGINT", "", []])
  expect(said).not.toContain("mariadb")
})

it("lets two downloads run at once", async () => {
  // Neither finishes before both have begun.
  conda(`touch "${home}/began-$$"; until [ $(ls "${home}" | grep -c began) = 2 ]; do sleep 0.01; done`)
  for (const { out } of await Promise.all([run(), run()])) expect(out).toBe(`mysql|${home}/cache/mysql/bin/mysqld|`)
})

it.each(["MYSQL_URL", "MYSQL_HOST"])("downloads nothing with --unless-external when %s has a value", async (name) => {
  conda()
  const args = ["--unless-external", ...report]
  expect(await run({ [name]: "127.0.0.1" }, args)).toMatchObject({ code: 0, out: "||" })
  expect(cached()).toEqual([])
  expect((await run({ [name]: "" }, args)).said).toContain("Downloading")
})

it.each([
  [{ FANOUT_SERVERS: "postgres" }, report, 'FANOUT_SERVERS names "postgres"'],
  [{ FANOUT_MYSQLD: "/no/such/mysqld" }, report, "FANOUT_MYSQLD is /no/such/mysqld"],
  [{ FANOUT_MARIADBD: "mysqld" }, report, "not a working mariadb server"],
  [{}, ["no-such-command"], "Cannot run no-such-command"],
  [{}, [], "Usage:"]
])("names the cause of bad input %#", async (env, args, cause) => {
  program("bin/mysqld", servers.mysql)
  expect(await run(env, args)).toMatchObject({ code: 1, out: "", said: expect.stringContaining(cause) })
})

it("passes arguments on as they are, and the exit status back", async () => {
  program("bin/mysqld", servers.mysql)
  const args = ["/bin/sh", "-c", 'echo "$0"; exit 7', "$HOME; *"]
  expect(await run({}, args)).toMatchObject({ code: 7, out: "$HOME; *" })
})

it.each(["SIGINT", "SIGTERM", "SIGHUP"] as const)(
  "forwards %s, and waits for the command to clean up",
  async (signal) => {
    program("bin/mysqld", servers.mysql)
    const command = `process.on("${signal}", () => process.exit(42)); console.log("ready"); process.stdin.resume()`
    const { child, done } = start([process.execPath, "-e", command])
    await once(child.stdout, "data")
    child.kill(signal)
    expect((await done).code).toBe(42)
  }
)
