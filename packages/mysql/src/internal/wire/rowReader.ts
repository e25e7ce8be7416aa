// Corrects how mysql2 decodes a few types. Its row parser reads through a packet's methods, so it gets a packet of ours.
import type { FieldPacket, TypeCast } from "mysql2"
import { driverZoneOf, fromWallClock, withMicroseconds, type Zone } from "../values/dates.js"
import { parseJson, shortestFloat } from "../values/numbers.js"
import { isCorrected } from "./columns.js"
import type { Command, Packet, RowParser } from "./mysql2.js"

const zero = 48
const nullMarker = 0xfb
const timestampType = 7

const readerOf = (Base: new () => Packet): new () => Packet =>
  class extends Base {
    override readFloat(): number {
      return shortestFloat(super.readFloat())
    }

    override parseJson(encoding: string, supportBigNumbers: boolean): unknown {
      if (!supportBigNumbers) return super.parseJson(encoding, false)
      const text = this.readLengthCodedString(encoding)
      return text === null ? null : parseJson(text)
    }

    /** The length, then the year in two bytes, five more parts in one each, and the microseconds in four. */
    override readDateTime(timezone: string): Date | null {
      const { buffer, offset } = this
      const length = buffer[offset] as number
      if (
        length > 0 &&
        (buffer.readUInt16LE(offset + 1) < 100 || buffer[offset + 3] === 0 || buffer[offset + 4] === 0)
      ) {
        return fromWallClock(this.readDateTimeString(6), driverZoneOf(timezone))
      }
      const date = super.readDateTime(timezone) as Date
      return length > 10 ? withMicroseconds(date, buffer.readUInt32LE(offset + 8) % 1000) : date
    }

    override parseDateTime(timezone: string): Date | null {
      if (this.isMisread()) return fromWallClock(this.readLengthCodedString("ascii") as string, driverZoneOf(timezone))
      const { buffer, offset } = this
      const date = super.parseDateTime(timezone)
      let rest = 0
      for (let at = offset + 24, scale = 100; at < this.offset; at++, scale /= 10) {
        rest += ((buffer[at] as number) - zero) * scale
      }
      return date && withMicroseconds(date, rest)
    }

    override parseDate(timezone: string): Date | null {
      return this.isMisread() ? this.parseDateTime(timezone) : super.parseDate(timezone)
    }

    /** mysql2 moves a year under 100 to another century, and a month or day 00 to the one before. */
    private isMisread(): boolean {
      return this.buffer[this.offset] !== nullMarker && (this.hasZeros(1) || this.hasZeros(6) || this.hasZeros(9))
    }

    private hasZeros(at: number): boolean {
      return this.buffer[this.offset + at] === zero && this.buffer[this.offset + at + 1] === zero
    }
  }

let Reader: (new () => Packet) | undefined

class CorrectedParser implements RowParser {
  private reader: Packet | undefined

  constructor(private readonly parser: RowParser) {}

  next(packet: Packet, fields: unknown, options: unknown): unknown {
    const reader = (this.reader ??= new (Reader ??= readerOf(packet.constructor as never))())
    reader.buffer = packet.buffer
    reader.start = packet.start
    reader.offset = packet.offset
    reader.end = packet.end
    return this.parser.next(reader, fields, options)
  }
}

/** Call it once mysql2 has built the parser of a result. */
export const correctRows = (command: Command, fields: ReadonlyArray<FieldPacket>): void => {
  if (fields.some(isCorrected)) command._rowParser = new CorrectedParser(command._rowParser)
}

/** mysql2 reads every date in one zone, but the server gives a TIMESTAMP in the session's. */
export const readTimestampsIn = (zone: Zone, command: Command): void => {
  const onFields = (fields: ReadonlyArray<FieldPacket> | undefined) => {
    const { options } = command
    const { dateStrings, typeCast: given } = options
    const asText = Array.isArray(dateStrings) ? dateStrings.includes("TIMESTAMP") : dateStrings
    if (asText || given === false || fields?.some(({ columnType }) => columnType === timestampType) !== true) return
    const typeCast: TypeCast = (field, next) => {
      const read = () => {
        const text = field.string()
        return text === null ? null : fromWallClock(text, zone)
      }
      const own = field.type === "TIMESTAMP" ? read : next
      return typeof given === "function" ? given(field, own) : own()
    }
    options.typeCast = typeCast
    command.off("fields", onFields)
  }
  command.on("fields", onFields)
}
