// Reads what mysql2 drops from the last packet of each result: its flags, its warnings and the session's trackers.
import type { Driver } from "@effect-fanout/core/internal"
import type { Command, Connection, Packet } from "./mysql2.js"
import { correctRows } from "./rowReader.js"
import type { Part } from "./result.js"

export const statusFlags = {
  inTransaction: 0x1,
  autocommit: 0x2,
  moreResults: 0x8,
  noIndexUsed: 0x20,
  noBackslashEscapes: 0x200,
  stateChanged: 0x4000
} as const

const trackers = { session: 2, characteristics: 4, transaction: 5 }

/** What the server has said about one statement, in all its results. */
export class Tally {
  readonly parts: Array<Part> = []
  status = 0
  warnings = 0
  usedNoIndex = false
  effects: Driver.Effects | undefined

  note(effects: Driver.Effects): void {
    this.effects = { ...this.effects, ...effects }
  }

  addEof(packet: Packet): void {
    const status = this.add(packet.eofStatusFlags(), packet.eofWarningCount())
    // MariaDB flags a change here without saying which. In a transaction, a later OK packet does.
    if (status & statusFlags.stateChanged && !(status & statusFlags.inTransaction)) this.note({ changedSession: true })
  }

  addOk(packet: Packet): void {
    const { offset } = packet
    packet.skip(1)
    packet.readLengthCodedNumber(true)
    packet.readLengthCodedNumber(true)
    const status = this.add(packet.readInt16(), packet.readInt16())
    if (status & statusFlags.stateChanged && packet.offset < packet.end) this.readTrackers(packet)
    packet.offset = offset
  }

  private add(status: number, warnings: number): number {
    this.warnings += warnings
    this.usedNoIndex ||= (status & statusFlags.noIndexUsed) !== 0
    return (this.status = status)
  }

  private readTrackers(packet: Packet): void {
    packet.skip(packet.readLengthCodedNumber())
    if (packet.offset < packet.end) packet.readLengthCodedNumber()
    while (packet.offset < packet.end) {
      const [type, length] = [packet.readInt8(), packet.readLengthCodedNumber()]
      if (type === trackers.session) this.note({ changedSession: true })
      // The characteristics are sent at the start of each transaction, and are empty at its end.
      if (type === trackers.characteristics && length > 1) this.note({ beganTransaction: true })
      if (type === trackers.transaction) {
        const state = packet.buffer.toString("latin1", packet.offset, packet.offset + length)
        if (state.includes("w")) this.note({ wrote: "forGood" })
        else if (state.includes("W")) this.note({ wrote: "undoably" })
      }
      packet.skip(length)
    }
  }
}

export interface Observer {
  /** Takes what the server says next. */
  readonly tally: Tally
  /** A result has ended, and has been added to the tally. It runs inside mysql2's parser. */
  resultEnded(fields: ReadonlyArray<unknown> | undefined): void
}

interface Observed extends Command {
  observer: Observer
  unobservedExecute: Command["execute"]
}

function observedExecute(this: Observed, packet: Packet | undefined, connection: Connection): boolean {
  const { next } = this
  if (next === this.row && packet?.isEOF() === false) return this.unobservedExecute(packet, connection)
  const isEof = packet !== undefined && next === this.row
  const { _resultIndex: index, observer } = this
  const isOk =
    packet !== undefined && (next === this.resultsetHeader || next === this.infileOk) && packet.peekByte() === 0
  if (isEof) observer.tally.addEof(packet)
  else if (isOk) observer.tally.addOk(packet)
  const finished = this.unobservedExecute(packet, connection)
  if (next === this.fieldsEOF && !finished) correctRows(this, this._fields[index] as never)
  // After a row that it cannot decode, mysql2 reads on and keeps nothing.
  if ((isEof || isOk) && !this._failed()) {
    observer.tally.parts.push(this._rows[index] as Part)
    observer.resultEnded(this._fields[index])
  }
  return finished
}

export const observe = (command: Command, observer: Observer): void => {
  const observed = command as Observed
  observed.observer = observer
  observed.unobservedExecute = command.execute
  observed.execute = observedExecute
}
