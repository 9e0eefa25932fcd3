// Places an explanation's nodes in rings round those that it is about. Each node has an angle to itself.
import type { EdgeEffect } from "../../../spec/explanation.js";

const RADIUS = { x: 190, y: 150 };
/** Of the radius, for a node that others are reached through. */
const INNER = 0.65;
const CENTRE_GAP = 110;

export interface Centre {
  id: string;
  type?: string;
}

export interface Place extends Centre {
  x: number;
  y: number;
  isCentre: boolean;
}

export interface Layout {
  places: Place[];
  links: { from: Place; to: Place; edge: EdgeEffect }[];
  /** For each group of nodes that no shown edge joins to a centre, one of them. */
  detached: Place[];
}

export function layOut(centres: Centre[], edges: EdgeEffect[]): Layout {
  const places: Place[] = [];
  function placeOf(id: string, type?: string): Place {
    const found = places.find((place) => place.id === id && (!type || !place.type || place.type === type));
    return found ?? places[places.push({ id, type, x: 0, y: 0, isCentre: false }) - 1];
  }
  const middle = [...new Set(centres.map(({ id, type }) => placeOf(id, type)))];
  for (const [i, place] of middle.entries())
    Object.assign(place, { isCentre: true, x: CENTRE_GAP * (i - (middle.length - 1) / 2) });
  const links = edges.map((edge) => ({
    from: placeOf(edge.src, edge.srcType),
    to: placeOf(edge.dst, edge.dstType),
    edge,
  }));

  // Depth first, so that a node's angle is next to that of the node that it is reached through.
  const ring: { place: Place; reach: number }[] = [];
  const seen = new Set(middle);
  function visit(place: Place): boolean {
    const next = new Set(links.flatMap(({ from, to }) => (from === place ? [to] : to === place ? [from] : [])));
    const unseen = [...next].filter((other) => !seen.has(other));
    for (const other of unseen) seen.add(other);
    for (const other of unseen) {
      const slot = { place: other, reach: 1 };
      ring.push(slot);
      if (visit(other) && place.isCentre) slot.reach = INNER;
    }
    return unseen.length > 0;
  }
  for (const place of middle) visit(place);
  const detached: Place[] = [];
  for (const place of links.map(({ to }) => to)) {
    if (seen.has(place)) continue;
    seen.add(place);
    detached.push(place);
    ring.push({ place, reach: INNER });
    visit(place);
  }

  for (const [i, { place, reach }] of ring.entries()) {
    // From the lower left, so that the first centre's neighbours are on its side.
    const angle = Math.PI / 2 + (2 * Math.PI * (i + 0.5)) / Math.max(ring.length, 3);
    place.x = reach * RADIUS.x * Math.cos(angle);
    place.y = reach * RADIUS.y * Math.sin(angle);
  }
  return { places, links, detached };
}
