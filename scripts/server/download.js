// Fills the cache: MySQL from conda-forge, the rest from the system's apt sources.
import * as fs from "node:fs"
import { basename, join } from "node:path"
import { cache, entry, flavors, identify, onPath, variables } from "./locate.js"
import { say, step } from "./process.js"

const fromConda = (conda, folder) =>
  step(conda, ["create", "-y", "-p", folder, "--override-channels", "-c", "conda-forge", "mysql-server=8.4"])

const launcher = (program) => `#!/bin/sh
root=$(cd "\${0%/*}/../.." && pwd)
for lib in "$root"/usr/lib/*-linux-* "$root"/lib/*-linux-*; do
  LD_LIBRARY_PATH="$lib\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
export LD_LIBRARY_PATH
exec "$root/usr/sbin/${program}" "$@"
`

/** Unpacks a package and the libraries that it lacks. Its `program`, if it has one, gets a launcher that finds them. */
const fromApt = (name, program) => async (aptGet, folder) => {
  // With package lists of its own, apt needs neither root nor an earlier `apt-get update`.
  const work = join(folder, "apt")
  for (const path of ["lists/partial", "archives/partial"]) fs.mkdirSync(join(work, path), { recursive: true })
  const options = [`Dir::State::Lists=${work}/lists`, `Dir::Cache=${work}`, "Debug::NoLocking=1"]
  // The system's hooks act on the system's folders.
  fs.writeFileSync(
    join(work, "apt.conf"),
    "#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n"
  )
  const apt = (...args) =>
    step(aptGet, ["-c", "apt.conf", ...options.flatMap((option) => ["-o", option]), ...args], work)
  await apt("update")
  const plan = await apt("install", "--simulate", "--no-install-recommends", name)
  const lacking = Array.from(plan.matchAll(/^Inst (\S+)/gm), (match) => match[1])
  await apt("download", ...new Set([name, ...lacking]))
  for (const file of fs.readdirSync(work).filter((one) => one.endsWith(".deb"))) {
    await step("dpkg-deb", ["--extract", file, folder], work)
  }
  fs.rmSync(work, { recursive: true })
  if (program === undefined) return
  fs.mkdirSync(join(folder, "usr/bin"), { recursive: true })
  fs.writeFileSync(join(folder, "usr/bin", program), launcher(program), { mode: 0o755 })
}

const sources = {
  mysql: { what: "MySQL 8.4 from conda-forge", tools: ["micromamba", "conda"], fill: fromConda },
  mariadb: {
    what: "mariadb-server-core and its libraries",
    tools: ["apt-get"],
    fill: fromApt("mariadb-server-core", "mariadbd")
  },
  haproxy: { what: "haproxy and its libraries", tools: ["apt-get"], fill: fromApt("haproxy", "haproxy") },
  galera: { what: "galera-4", tools: ["apt-get"], fill: fromApt("galera-4") }
}

/**
 * Downloads one source and says whether that worked. A conda prefix cannot be moved, so each attempt has a folder of
 * its own, and a link to it is made last: half a download is never found, and two at once do not meet.
 */
export const download = async (name) => {
  const { fill, tools, what } = sources[name]
  const [tool] = tools.flatMap(onPath)
  if (tool === undefined) {
    say(`Cannot download ${what}: there is no ${tools.join(" or ")} on PATH.`)
    return false
  }
  say(`Downloading ${what} with ${basename(tool)} into ${cache()} (once)…`)
  fs.mkdirSync(cache(), { recursive: true })
  const link = join(fs.realpathSync(cache()), name)
  const folder = `${link}-${Date.now().toString(36)}-${process.pid}`
  const works = (root) =>
    flavors.includes(name) ? identify(join(root, entry[name]))?.flavor === name : fs.existsSync(join(root, entry[name]))
  let kept = false
  try {
    await fill(tool, folder)
    if (!works(folder)) throw new Error("The downloaded server does not run on this machine.")
    if (works(link)) return true
    fs.symlinkSync(basename(folder), `${folder}.link`)
    fs.renameSync(`${folder}.link`, link)
    kept = true
    return true
  } catch (error) {
    if (error.signal) throw error
    say(error.message)
    return false
  } finally {
    if (!kept) fs.rmSync(folder, { recursive: true, force: true })
  }
}

const installers = [
  { tool: "brew", mariadb: "brew install mariadb", mysql: "brew install mysql@8.4 && brew link --force mysql@8.4" },
  { tool: "apt-get", mariadb: "sudo apt-get install mariadb-server-core" },
  { tool: "dnf", mariadb: "sudo dnf install mariadb-server", mysql: "sudo dnf install mysql-server" },
  { tool: "pacman", mariadb: "sudo pacman -S mariadb" },
  { tool: "apk", mariadb: "sudo apk add mariadb" },
  { tool: "zypper", mariadb: "sudo zypper install mariadb" }
]

const anywhere = { mysql: "install micromamba or conda", mariadb: "install MariaDB with your package manager" }

/** What to do about the missing flavours, or about having none when any would do. */
export const installHint = (missing) => {
  if (process.platform === "win32") return "Throwaway servers need a POSIX system. Run this under WSL: wsl --install"
  const installer = process.platform === "darwin" ? installers[0] : installers.find(({ tool }) => onPath(tool)[0])
  return [
    `No ${(missing ?? flavors).join(" or ")} server could be found or downloaded. Do this, then try again:`,
    ...(missing ?? ["mariadb"]).map((flavor) => `  ${installer?.[flavor] ?? anywhere[flavor]}`),
    `A binary that is not on PATH can be named in ${(missing ?? flavors).map((name) => variables[name]).join(" or ")}.`
  ].join("\n")
}
