/** 64-bit FNV-1a over UTF-16 units, in hex. Users store strings that hold it, so it must never change, as Effect's `Hash` may. */
export const checksum = (text: string): string => {
  let hash = 0xcbf29ce484222325n
  for (let index = 0; index < text.length; index++) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(text.charCodeAt(index))) * 0x100000001b3n)
  }
  return hash.toString(16).padStart(16, "0")
}

/** The text with a checksum at its end, which shows damage. */
export const sealed = (text: string): string => `${text}.${checksum(text).slice(8)}`
