// Finds the servers that this machine already has. Downloads nothing.
import { spawnSync } from "node:child_process"
import { existsSync } from "node:fs"
import { delimiter, join, resolve } from "node:path"
import { fileURLToPath } from "node:url"

export const flavors = ["mysql", "mariadb"]

export const variables = { mysql: "FANOUT_MYSQLD", mariadb: "FANOUT_MARIADBD" }

/** Where the binary lies in a download. */
export const entry = {
  mysql: "bin/mysqld",
  mariadb: "usr/bin/mariadbd",
  haproxy: "usr/bin/haproxy",
  galera: "usr/lib/galera/libgalera_smm.so"
}

/** An environment variable. An empty one counts as unset. */
export const setting = (name) => process.env[name]?.trim() || undefined

export const cache = () => resolve(setting("FANOUT_CACHE") ?? fileURLToPath(new URL("../../.cache", import.meta.url)))

/** Every file of that name on PATH. */
export const onPath = (name) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => resolve(folder, name))
    .filter(existsSync)

/** The flavours that FANOUT_SERVERS demands, if it is set. */
export const demanded = () => {
  const names = setting("FANOUT_SERVERS")
    ?.toLowerCase()
    .match(/[^\s,]+/g)
  if (!names) return undefined
  const unknown = names.find((name) => !flavors.includes(name))
  if (unknown) throw new Error(`FANOUT_SERVERS names "${unknown}". Use mysql, mariadb or mysql,mariadb.`)
  return [...new Set(names)]
}

/** Asks a binary what it is, since MariaDB also installs itself as `mysqld`. Undefined if it does not run. */
export const identify = (binary) => {
  const { status, stdout } = spawnSync(binary, ["--no-defaults", "--version"], { encoding: "utf8", timeout: 60_000 })
  const version = status === 0 && /Ver (\d+\.\d+\.\d+)/.exec(stdout)?.[1]
  return version ? { binary, version, flavor: stdout.includes("-MariaDB") ? "mariadb" : "mysql" } : undefined
}

const named = (flavor) => {
  const value = setting(variables[flavor])
  if (value === undefined) return []
  const server = identify(value.includes("/") ? resolve(value) : (onPath(value)[0] ?? value))
  if (server?.flavor !== flavor) throw new Error(`${variables[flavor]} is ${value}, not a working ${flavor} server.`)
  return [server]
}

/** At most one server a flavour, best first: named in a setting, on PATH, in the cache. */
export const locate = (wanted) => {
  const servers = wanted.flatMap(named)
  const cached = wanted.map((flavor) => join(cache(), flavor, entry[flavor]))
  for (const binary of [...onPath("mysqld"), ...onPath("mariadbd"), ...cached]) {
    if (servers.length === wanted.length) break
    const server = identify(binary)
    if (wanted.includes(server?.flavor) && !servers.some(({ flavor }) => flavor === server.flavor)) servers.push(server)
  }
  return servers
}

/** The variables that tell LocalServer about these servers. It takes the first flavour, so the user's order stands. */
export const environment = (servers) => ({
  ...Object.fromEntries(servers.map(({ binary, flavor }) => [variables[flavor], binary])),
  FANOUT_SERVERS: (demanded() ?? servers.map(({ flavor }) => flavor)).join(","),
  FANOUT_CACHE: cache()
})
