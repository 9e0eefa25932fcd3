/** Hands on the items of one turn of the event loop together. Under load, a write costs more than a prediction. */
export function batchPerTick<Item>(
  send: (items: Item[]) => void,
  schedule: (flush: () => void) => void = setImmediate,
): (item: Item) => void {
  const waiting: Item[] = [];
  return (item) => {
    if (waiting.push(item) === 1) schedule(() => send(waiting.splice(0)));
  };
}
