// Lints the packed packages, installs them into empty projects as the README says, and runs a fan-out in each.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { published, readJson, root } from "./workspace.js"

const scratch = mkdtempSync(join(tmpdir(), "effect-fanout-install-"))
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }))

// pnpm hands the checkout's settings and module folder to its scripts, and an empty project has neither.
const inherited = /^(NODE_PATH|npm_config_(verify_deps_before_run|frozen_lockfile))$/
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)))

const run = (cwd, command, ...args) => {
  console.log(`\n$ ${command} ${args.join(" ")}`)
  execFileSync(command, args, { cwd, env, stdio: ["ignore", "inherit", "inherit"] })
}

const emptyProject = (name) => {
  const project = join(scratch, name)
  mkdirSync(project)
  writeFileSync(join(project, "package.json"), JSON.stringify({ name, private: true, type: "module" }))
  copyFileSync(join(root, "scripts/install/app.ts"), join(project, "app.ts"))
  return project
}

const checkFiles = (folder) => {
  for (const name of ["README.md", "LICENSE"]) assert(existsSync(join(folder, name)), `${folder} has no ${name}.`)
  for (const name of readdirSync(join(folder, "dist"), { recursive: true }).filter((name) => /\.[jt]s$/.test(name))) {
    const map = join(folder, "dist", `${name}.map`)
    for (const source of readJson(map).sources) assert(existsSync(join(dirname(map), source)), `${map} has no source.`)
  }
}

const tryOut = (project) => {
  for (const { manifest } of published) checkFiles(join(project, "node_modules", manifest.name))
  const flags = "--strict --declaration --skipLibCheck --module nodenext --target es2022".split(" ")
  run(project, join(root, "node_modules/.bin/tsc"), ...flags, "app.ts")
  run(project, process.execPath, "app.js")
}

const beside = ["effect@3", "@effect/sql@0.52"]
const nodeTypes = "@types/node@20"

const fromTarballs = () => {
  run(root, "pnpm", "tarballs")
  const tarballs = published.map(({ id, manifest }) => join(root, `out/effect-fanout-${id}-${manifest.version}.tgz`))
  for (const tarball of tarballs) {
    run(root, "pnpm", "exec", "publint", "--strict", tarball)
    run(root, "pnpm", "exec", "attw", "--profile", "esm-only", tarball)
  }
  const project = emptyProject("from-tarballs")
  run(project, "npm", "install", ...beside, nodeTypes, ...tarballs)
  tryOut(project)

  // A peer range is right only if its oldest version works too.
  const oldest = published
    .flatMap(({ manifest }) => Object.entries(manifest.peerDependencies))
    .filter(([name]) => !name.startsWith("@effect-fanout/"))
    .map(([name, range]) => `${name}@${range.replace("^", "")}`)
  const old = emptyProject("oldest-peers")
  run(old, "npm", "install", ...new Set(oldest), nodeTypes, ...tarballs)
  tryOut(old)
}

const fromGit = () => {
  // A repository of the files as they are now, so that edits need no commit to be tested.
  const repository = join(scratch, "repository.git")
  const git = (...args) => run(root, "git", "--git-dir", repository, "--work-tree", root, ...args)
  run(scratch, "git", "init", "--quiet", "--bare", repository)
  git("add", "--all")
  git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--no-gpg-sign", "-m", "Test")

  const project = emptyProject("from-git")
  // pnpm builds a package from git only when it is allowed by its full address, with the commit.
  const commit = execFileSync("git", ["--git-dir", repository, "rev-parse", "HEAD"], { encoding: "utf8" }).trim()
  const urls = published.map(({ id }) => `git+file://${repository}#${commit}&path:packages/${id}`)
  const allowed = published.map(({ manifest }, index) => `--allow-build=${manifest.name}@${urls[index]}`)
  run(project, "pnpm", "add", ...allowed, ...beside, nodeTypes, ...urls)
  tryOut(project)
}

fromTarballs()
fromGit()
