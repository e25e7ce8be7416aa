/** What is left after a full collection: the heap, and the buffers outside it. */
export const liveBytes = (): number => {
  globalThis.gc?.()
  const { external, heapUsed } = process.memoryUsage()
  return heapUsed + external
}
