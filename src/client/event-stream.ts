import { EventSourceParserStream } from "eventsource-parser/stream";

/** The `data` of each server-sent event. An event that the stream's end cuts short is dropped. */
export async function* eventData(body: NonNullable<Response["body"]>): AsyncGenerator<string> {
  // Safari cannot iterate over a stream, so this takes a reader.
  const reader = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  try {
    for (let event = await reader.read(); !event.done; event = await reader.read()) yield event.value.data;
  } finally {
    await reader.cancel().catch(() => {});
  }
}
