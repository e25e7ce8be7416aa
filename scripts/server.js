// Gets a database server's binary, without sudo, and runs a command with its location in the environment.
import { download, installHint } from "./server/download.js"
import { obtainExtras } from "./server/extras.js"
import { run, say } from "./server/process.js"
import { demanded, environment, flavors, locate, setting } from "./server/locate.js"

const usage = `Usage: node scripts/server.js [--unless-external | --extras] <command…>

  --unless-external   download nothing when MYSQL_URL or MYSQL_HOST names a server
  --extras            also get HAProxy and Galera, unless FANOUT_HAPROXY and FANOUT_GALERA name them
  FANOUT_SERVERS      the servers to demand: mysql, mariadb or mysql,mariadb (default: any one)
  FANOUT_MYSQLD       a MySQL binary to use
  FANOUT_MARIADBD     a MariaDB binary to use
  FANOUT_CACHE        where downloads are kept (default: .cache)`

const obtain = async () => {
  const wanted = demanded()
  const servers = locate(wanted ?? flavors)
  const satisfied = () => (wanted ? servers.length === wanted.length : servers.length > 0)
  const missing = () => (wanted ?? flavors).filter((flavor) => !servers.some((server) => server.flavor === flavor))
  for (const flavor of missing()) {
    if (!satisfied() && (await download(flavor))) servers.push(...locate([flavor]))
  }
  if (!satisfied()) throw new Error(installHint(wanted ? missing() : undefined))
  for (const { binary, flavor, version } of servers) say(`Using ${flavor} ${version} (${binary})`)
  if (!wanted && missing().length > 0) say("One server is enough. FANOUT_SERVERS=mysql,mariadb demands both.")
  return servers
}

const main = async (argv) => {
  const unlessExternal = argv[0] === "--unless-external"
  const withExtras = argv[0] === "--extras"
  const [command, ...args] = argv.slice(unlessExternal || withExtras ? 1 : 0)
  if (command === undefined || command.startsWith("-")) throw new Error(usage)
  const external = unlessExternal && (setting("MYSQL_URL") ?? setting("MYSQL_HOST")) !== undefined
  const servers = external ? locate(demanded() ?? flavors) : await obtain()
  const extras = withExtras ? await obtainExtras(servers) : {}
  return run(command, args, { stdio: "inherit", env: { ...process.env, ...environment(servers), ...extras } })
}

const { code, signal } = await main(process.argv.slice(2)).catch((error) => {
  if (!error.signal) say(error.message)
  return { code: 1, signal: error.signal }
})
// Dying of the same signal is what tells a calling shell to stop too.
process.exitCode = code ?? 1
if (signal) process.kill(process.pid, signal)
