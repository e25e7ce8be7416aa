import { existsSync } from "node:fs"
import { join, resolve } from "node:path"
import type { Binary } from "./binary.js"

// Small and quick. Commits still reach the operating system, so they survive a kill of the server.
const lean = [
  "--innodb-buffer-pool-size=32M",
  "--innodb-doublewrite=OFF",
  "--innodb-flush-log-at-trx-commit=2",
  "--innodb-use-native-aio=OFF",
  "--performance-schema=OFF",
  "--skip-log-bin",
  "--sync-binlog=0",
  "--character-set-server=utf8mb4"
]

const own = {
  mysql: [
    "--innodb-redo-log-capacity=8M",
    "--innodb-flush-method=nosync",
    "--loose-mysqlx=OFF",
    "--auto-generate-certs=OFF",
    "--secure-file-priv=NULL"
  ],
  mariadb: ["--innodb-log-file-size=8M"]
}

const basedir = (binary: Binary) => resolve(binary.path, "../..")

/** The folder of messages and SQL scripts that was installed with the binary. */
export const share = (binary: Binary): string | undefined =>
  ["share/mariadb", "share/mysql", "share"]
    .map((path) => join(basedir(binary), path))
    .find((path) => existsSync(join(path, "english/errmsg.sys")))

/** The command line shared by initialising and serving. The data lives in `<home>/data`. */
export const command = (binary: Binary, home: string): ReadonlyArray<string> => {
  const messages = share(binary)
  return [
    binary.path,
    "--no-defaults",
    ...(process.getuid?.() === 0 ? ["--user=root"] : []),
    `--basedir=${basedir(binary)}`,
    ...(messages ? [`--lc-messages-dir=${messages}`] : []),
    `--datadir=${join(home, "data")}`,
    // A starting server deletes the temporary tables that it finds, so servers cannot share this folder.
    `--tmpdir=${home}`,
    ...lean,
    ...own[binary.flavor]
  ]
}
