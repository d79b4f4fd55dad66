// The head of an Arrow message: FlatBuffers tables, whose fields are numbered as in Message.fbs and Schema.fbs.

/** The values of MessageHeader. */
export const [SCHEMA, DICTIONARY, RECORDS] = [1, 2, 3];
const [DECIMAL_TYPE, UNION_TYPE] = [7, 14];
const MOST_DECIMAL_DIGITS = 76;
const MOST_CELLS = 2 ** 28;
const MOST_DICTIONARY_ENTRIES = 2 ** 24;

export interface Head {
  type: number;
  bodyLength: number;
  dictionary?: { id: number; isDelta: boolean };
}

/** Gives the position of a table's field, or 0 for one that has its default value. */
type Fields = (field: number) => number;

/**
 * Reads what is needed to cut a stream into messages, and checks the length of every list in the head. flechette
 * allocates whatever a length says, so one damaged byte there would end the process.
 */
export function readHead(view: DataView, root: number): Head {
  let room = view.byteLength;
  const byte = (at: number): number => at && view.getUint8(at);
  const long = (at: number): number => at && Number(view.getBigUint64(at, true));
  const sumOf = (longs: number[]): number => longs.reduce((sum, at) => sum + long(at), 0);

  function tableAt(pointer: number): Fields {
    if (pointer === 0) return () => 0;
    const table = pointer + view.getInt32(pointer, true);
    const slots = table - view.getInt32(table, true);
    return (field) => {
      const slot = 4 + field * 2;
      const offset = slot < view.getInt16(slots, true) ? view.getInt16(slots + slot, true) : 0;
      return offset && table + offset;
    };
  }

  function itemsAt(pointer: number, size: number): number[] {
    if (pointer === 0) return [];
    const list = pointer + view.getInt32(pointer, true);
    const length = view.getUint32(list, true);
    room -= length * size;
    if (room < 0) throw new Error("a message is damaged");
    return Array.from({ length }, (_, at) => list + 4 + at * size);
  }

  function checkFields(pointer: number): void {
    for (const field of itemsAt(pointer, 4).map(tableAt)) {
      const [type, second] = [byte(field(2)), tableAt(field(3))(1)];
      if (type === UNION_TYPE) itemsAt(second, 4);
      const scale = type === DECIMAL_TYPE && second !== 0 ? view.getInt32(second, true) : 0;
      if (scale < 0 || scale > MOST_DECIMAL_DIGITS) throw new Error(`a decimal has the scale ${scale}`);
      checkFields(field(5));
      itemsAt(field(6), 4);
    }
  }

  function checkRecords(records: Fields, most: number): void {
    const cells = sumOf(itemsAt(records(1), 16));
    if (cells > most) throw new Error(`a batch has more than ${most.toLocaleString("en-US")} values`);
    const buffers = itemsAt(records(2), 16).length;
    if (sumOf(itemsAt(records(4), 8)) > buffers) throw new Error("a message is damaged");
  }

  const message = tableAt(root);
  const header = tableAt(message(2));
  const head: Head = { type: byte(message(1)), bodyLength: long(message(3)) };
  itemsAt(message(4), 4);
  if (head.type === SCHEMA) {
    if (byte(header(0)) !== 0) throw new Error("it is big-endian");
    checkFields(header(1));
    itemsAt(header(2), 4);
  } else if (head.type === DICTIONARY) {
    checkRecords(tableAt(header(1)), MOST_DICTIONARY_ENTRIES);
    head.dictionary = { id: long(header(0)), isDelta: byte(header(2)) !== 0 };
  } else if (head.type === RECORDS && message(2) !== 0) checkRecords(header, MOST_CELLS);
  else throw new Error("a message is of an unknown kind");
  return head;
}
