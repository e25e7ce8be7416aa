// Lints the packed packages of both editions, and follows the manual's first page in new projects outside the checkout,
// from tarballs and from git. Those projects then run the README's example and Drizzle.
import assert from "node:assert/strict"
import { execFileSync, spawnSync } from "node:child_process"
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { blocksOf } from "./docs/blocks.js"
import { rewriteSource } from "./effect4/rewrite.js"
import { firstPage, pack } from "./install/firstPage.js"
import { startServer } from "./install/server.js"
import { editions, readJson, root } from "./workspace.js"

const scratch = mkdtempSync(join(tmpdir(), "effect-fanout-install-"))
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }))

// pnpm hands the checkout's settings and module folder to its scripts, and an empty project has neither.
const inherited = /^(NODE_PATH|npm_config_(verify_deps_before_run|frozen_lockfile))$/
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)))

const run = (cwd, command, ...args) => {
  console.log(`\n$ ${command} ${args.join(" ")}`)
  execFileSync(command, args, { cwd, env, stdio: ["ignore", "inherit", "inherit"] })
}

/** Runs commands of the first page, and gives what they printed. */
const type = (cwd, script, variables) => {
  const { status, stdout } = spawnSync("bash", ["-ec", script], {
    cwd,
    env: { ...env, ...variables },
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8"
  })
  console.log(stdout)
  assert.equal(status, 0, "A command of docs/start.md failed.")
  return stdout
}

const folder = (name) => mkdirSync(join(scratch, name), { recursive: true })

const emptyProject = (name) => {
  const project = folder(name)
  writeFileSync(join(project, "package.json"), JSON.stringify({ name, private: true, type: "module" }))
  return project
}

const checkFiles = (installed) => {
  const manual = readdirSync(join(root, "docs")).map((name) => `docs/${name}`)
  for (const name of ["README.md", "LICENSE", "CHANGELOG.md", ...manual]) {
    assert(existsSync(join(installed, name)), `${installed} has no ${name}.`)
  }
  for (const name of readdirSync(join(installed, "dist"), { recursive: true }).filter((one) => /\.[jt]s$/.test(one))) {
    const map = join(installed, "dist", `${name}.map`)
    for (const source of readJson(map).sources) assert(existsSync(join(dirname(map), source)), `${map} has no source.`)
  }
}

/** Compiles programs of scripts/install and `others` in the project, and runs the programs, each on a new database. */
const tryOut = async (project, { major, published }, programs, others = []) => {
  for (const { manifest } of published) checkFiles(join(project, "node_modules", manifest.name))
  const readme = blocksOf(join(root, "README.md")).find(({ language }) => language === "ts")
  writeFileSync(join(project, "page.ts"), readme.code)
  for (const name of programs) {
    const text = readFileSync(join(root, `scripts/install/${name}.ts`), "utf8")
    writeFileSync(join(project, `${name}.ts`), major === 3 ? text : rewriteSource(text))
  }
  const flags = "--strict --declaration --skipLibCheck --module nodenext --target es2022".split(" ")
  const files = [...programs.map((name) => `${name}.ts`), "page.ts", ...others]
  run(project, join(root, "node_modules/.bin/tsc"), ...flags, ...files)
  for (const name of programs) {
    execFileSync(process.execPath, [`${name}.js`], {
      cwd: project,
      env: { ...env, MYSQL_URL: await server.freshUrl() },
      stdio: ["ignore", "inherit", "inherit"]
    })
  }
}

/** The newest Drizzle that each edition is tested on, and the programs that run on it. */
const drizzleOf = ({ major, published }) => {
  const [, mysql] = published
  const programs = major === 3 ? ["builder"] : ["builder", "drizzleOnEffect"]
  return { drizzle: `drizzle-orm@${mysql.manifest.devDependencies["drizzle-orm"]}`, programs }
}

const followFirstPage = async (edition, source, clone) => {
  console.log(`\ndocs/start.md on Effect ${edition.major}, from ${source}`)
  const { files, outputs, script } = firstPage(`effect${edition.major}`, source)
  const home = folder(`${source}-${edition.major}`)
  const printed = type(home, script, { CLONE: clone, MYSQL_URL: await server.freshUrl() })
  for (const output of outputs) assert(printed.includes(output), `docs/start.md promises this output:\n${output}`)

  const [project, { drizzle, programs }] = [join(home, readdirSync(home)[0]), drizzleOf(edition)]
  if (source === "git") run(project, "pnpm", "add", "--strict-peer-dependencies", drizzle)
  else run(project, "npm", "install", drizzle)
  await tryOut(project, edition, ["app", ...programs], files)
  return project
}

const tarballsOf = ({ out, published }) =>
  published.map(({ id, manifest }) => join(root, out, `effect-fanout-${id}-${manifest.version}.tgz`))

/** A peer range is right only if its oldest version works too. Drizzle's has two parts, and each edition takes one. */
const onOldestPeers = async (edition) => {
  const oldest = edition.published.flatMap(({ manifest }) =>
    Object.entries(manifest.peerDependencies)
      .filter(([name]) => !name.startsWith("@effect-fanout/"))
      .map(([name, range]) => [name, range.split("||").at(edition.major === 3 ? 0 : -1)])
      .map(([name, range]) => `${name}@${/\d\S*/.exec(range)[0]}`)
  )
  const project = emptyProject(`oldest-peers-${edition.major}`)
  run(project, "npm", "install", ...new Set(oldest), "@types/node@20", ...tarballsOf(edition))
  await tryOut(project, edition, ["app", ...drizzleOf(edition).programs])
}

/** The peer ranges are all that keeps an edition away from the other Effect. */
const onTheWrongEffect = (edition) => {
  const project = emptyProject(`wrong-effect-${edition.major}`)
  const args = ["install", "--dry-run", `effect@${edition.major === 3 ? 4 : 3}`, ...tarballsOf(edition)]
  const { status, stderr } = spawnSync("npm", args, { cwd: project, env })
  assert.notEqual(status, 0)
  assert.match(String(stderr), /ERESOLVE/)
}

/** Its package.json is used as it is, so the tarballs lie where it looks for them. */
const copyOfWallet = () => {
  const project = join(scratch, "effect4/wallet")
  const filter = (path) => !/\/(dist|node_modules)$/.test(path)
  cpSync(join(root, "effect4/wallet"), project, { recursive: true, filter })
  cpSync(join(root, "out/effect4"), join(scratch, "out/effect4"), { recursive: true })
  run(project, "npm", "install")
  run(project, "npm", "test", "wallet.test")
}

/** A repository of the files as they are now, so that edits need no commit to be tested. */
const commitAll = () => {
  const repository = join(scratch, "repository.git")
  const git = (...args) => run(root, "git", "--git-dir", repository, "--work-tree", root, ...args)
  run(scratch, "git", "init", "--quiet", "--bare", repository)
  git("add", "--all")
  git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--no-gpg-sign", "-m", "Test")
  return repository
}

type(scratch, pack, { CLONE: root })
const repository = commitAll()
const server = await startServer()
try {
  for (const edition of editions) {
    for (const tarball of tarballsOf(edition)) {
      run(root, "pnpm", "exec", "publint", "--strict", tarball)
      run(root, "pnpm", "exec", "attw", "--profile", "esm-only", tarball)
    }
    const project = await followFirstPage(edition, "tarballs", root)
    if (edition.major === 4) {
      run(project, "npm", "install", drizzleOf(editions[0]).drizzle)
      await tryOut(project, edition, ["builder"])
    }
    await followFirstPage(edition, "git", repository)
    await onOldestPeers(edition)
    onTheWrongEffect(edition)
  }
  copyOfWallet()
} finally {
  await server.stop()
}
