/** A file whose bytes are made as they are sent, so that its size need not be known. Browsers cannot send one. */
export interface StreamedFile {
  name: string;
  /** Called once, when the parts before it have been sent. */
  stream(): AsyncIterable<Uint8Array>;
}

export type FormParts = [name: string, content: string | Blob | StreamedFile][];

/** As FormData does. */
const quoted = (name: string): string => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;

/** A multipart body, which FormData cannot make of streams. */
export class StreamedForm {
  readonly #boundary = `nodewise-${crypto.randomUUID()}`;
  readonly type = `multipart/form-data; boundary=${this.#boundary}`;
  /** What a file threw. fetch reports that as a lost connection. */
  failure?: unknown;

  constructor(private readonly parts: FormParts) {}

  async *bytes(): AsyncGenerator<Uint8Array> {
    const encoder = new TextEncoder();
    for (const [name, content] of this.parts) {
      const head = `--${this.#boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`;
      if (typeof content === "string") {
        yield encoder.encode(`${head}\r\n\r\n${content}\r\n`);
        continue;
      }
      const filename = quoted((content as StreamedFile).name || name);
      yield encoder.encode(`${head}; filename=${filename}\r\nContent-Type: application/octet-stream\r\n\r\n`);
      try {
        yield* content.stream() as AsyncIterable<Uint8Array>;
      } catch (error) {
        this.failure = error;
        throw error;
      }
      yield encoder.encode("\r\n");
    }
    yield encoder.encode(`--${this.#boundary}--\r\n`);
  }
}
