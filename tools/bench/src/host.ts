// The entry of a worker process: it calls the functions of one module, as its parent asks.
const functions: Record<string, (...args: Array<unknown>) => unknown> = await import(String(process.argv[2]))

process.on("disconnect", () => process.exit())
process.on("message", async ([name, ...args]: [string, ...Array<unknown>]) => {
  process.send?.({ value: await functions[name]?.(...args) })
})
process.send?.({})

export {}
