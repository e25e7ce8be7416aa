export { Cluster } from "./internal/cluster/cluster.js"
export type { Options, Status } from "./internal/cluster/options.js"
