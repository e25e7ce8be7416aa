// Lints the packed packages of both editions, installs them into empty projects as the README says, and runs the
// README's example in each.
import assert from "node:assert/strict"
import { execFileSync, spawnSync } from "node:child_process"
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { rewriteSource } from "./effect4/rewrite.js"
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

const read = (path) => readFileSync(join(root, path), "utf8")

const emptyProject = (name, major) => {
  const project = join(scratch, `${name}-${major}`)
  const app = read("scripts/install/app.ts")
  mkdirSync(project)
  writeFileSync(join(project, "package.json"), JSON.stringify({ name, private: true, type: "module" }))
  writeFileSync(join(project, "app.ts"), major === 3 ? app : rewriteSource(app))
  writeFileSync(join(project, "page.ts"), /^```ts\n([^]*?)^```/m.exec(read("README.md"))[1])
  return project
}

const checkFiles = (folder) => {
  for (const name of ["README.md", "LICENSE"]) assert(existsSync(join(folder, name)), `${folder} has no ${name}.`)
  for (const name of readdirSync(join(folder, "dist"), { recursive: true }).filter((name) => /\.[jt]s$/.test(name))) {
    const map = join(folder, "dist", `${name}.map`)
    for (const source of readJson(map).sources) assert(existsSync(join(dirname(map), source)), `${map} has no source.`)
  }
}

const tryOut = (project, { published }) => {
  for (const { manifest } of published) checkFiles(join(project, "node_modules", manifest.name))
  const flags = "--strict --declaration --skipLibCheck --module nodenext --target es2022".split(" ")
  run(project, join(root, "node_modules/.bin/tsc"), ...flags, "app.ts", "page.ts")
  run(project, process.execPath, "app.js")
}

const beside = { 3: ["effect@3", "@effect/sql@0.52"], 4: ["effect@4"] }
const nodeTypes = "@types/node@20"

const tarballsOf = ({ out, published }) =>
  published.map(({ id, manifest }) => join(root, out, `effect-fanout-${id}-${manifest.version}.tgz`))

const fromTarballs = (edition) => {
  const [{ major, published }, tarballs] = [edition, tarballsOf(edition)]
  for (const tarball of tarballs) {
    run(root, "pnpm", "exec", "publint", "--strict", tarball)
    run(root, "pnpm", "exec", "attw", "--profile", "esm-only", tarball)
  }
  const project = emptyProject("from-tarballs", major)
  run(project, "npm", "install", ...beside[major], nodeTypes, ...tarballs)
  tryOut(project, edition)

  // A peer range is right only if its oldest version works too.
  const oldest = published.flatMap(({ manifest }) =>
    Object.entries(manifest.peerDependencies)
      .filter(([name]) => !name.startsWith("@effect-fanout/") && !manifest.peerDependenciesMeta?.[name]?.optional)
      .map(([name, range]) => `${name}@${range.replace("^", "")}`)
  )
  const old = emptyProject("oldest-peers", major)
  run(old, "npm", "install", ...new Set(oldest), nodeTypes, ...tarballs)
  tryOut(old, edition)
}

/** The peer ranges are all that keeps an edition away from the other Effect. */
const onTheWrongEffect = (edition) => {
  const project = emptyProject("wrong-effect", edition.major)
  const args = ["install", "--dry-run", `effect@${edition.major === 3 ? 4 : 3}`, ...tarballsOf(edition)]
  const { status, stderr } = spawnSync("npm", args, { cwd: project, env })
  assert.notEqual(status, 0)
  assert.match(String(stderr), /ERESOLVE/)
}

/** A repository of the files as they are now, so that edits need no commit to be tested. */
const commitAll = () => {
  const repository = join(scratch, "repository.git")
  const git = (...args) => run(root, "git", "--git-dir", repository, "--work-tree", root, ...args)
  run(scratch, "git", "init", "--quiet", "--bare", repository)
  git("add", "--all")
  git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--no-gpg-sign", "-m", "Test")
  const commit = execFileSync("git", ["--git-dir", repository, "rev-parse", "HEAD"], { encoding: "utf8" }).trim()
  return `git+file://${repository}#${commit}`
}

const fromGit = (edition, commit) => {
  const { major, parent, published } = edition
  const project = emptyProject("from-git", major)
  // pnpm builds a package from git only when it is allowed by its full address, with the commit.
  const urls = published.map(({ id }) => `${commit}&path:${parent}/${id}`)
  const allowed = published.map(({ manifest }, index) => `--allow-build=${manifest.name}@${urls[index]}`)
  run(project, "pnpm", "add", ...allowed, ...beside[major], nodeTypes, ...urls)
  tryOut(project, edition)
}

run(root, "pnpm", "tarballs")
const commit = commitAll()
for (const edition of editions) {
  fromTarballs(edition)
  onTheWrongEffect(edition)
  fromGit(edition, commit)
}
