// The library allocates and loops by whatever a page's header says, so headers are first held to the file's footer.
import type { AsyncBuffer, ColumnMetaData, RowGroup } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";

function count(what: string, value: number | bigint | undefined, most: number | bigint): number {
  if (value !== undefined && Number.isInteger(Number(value)) && value >= 0 && value <= most) return Number(value);
  throw new Error(`it gives ${value ?? "nothing"} as ${what}`);
}

async function checkChunk(file: AsyncBuffer, chunk: ColumnMetaData): Promise<void> {
  const start = count("a column's start", chunk.dictionary_page_offset || chunk.data_page_offset, file.byteLength);
  const size = count("a column's size", chunk.total_compressed_size, file.byteLength - start);
  if (size === 0) return;
  const reader = { view: new DataView(await file.slice(start, start + size)), offset: 0 };
  for (let left = Number(chunk.num_values); reader.offset < size - 1; ) {
    const page = parquetHeader(reader);
    const { dictionary_page_header: dictionary, data_page_header: first, data_page_header_v2: second } = page;
    const stored = count("a page's size", page.compressed_page_size, size - reader.offset);
    const bytes = count("a page's unpacked size", page.uncompressed_page_size, chunk.total_uncompressed_size);
    reader.offset += stored;
    // An entry takes at least a bit.
    if (dictionary) count("a dictionary's length", dictionary.num_values, 8 * bytes);
    for (const data of [first, second]) if (data) left -= count("a page's length", data.num_values, left);
    if (!second) continue;
    count("a page's nulls", second.num_nulls, second.num_values);
    for (const levels of [second.definition_levels_byte_length, second.repetition_levels_byte_length]) {
      count("the size of a page's levels", levels, stored);
    }
  }
}

/** Throws an Error that names the first number that cannot be right. */
export async function checkPages(file: AsyncBuffer, { columns }: RowGroup): Promise<void> {
  for (const { meta_data: chunk } of columns) if (chunk) await checkChunk(file, chunk);
}
