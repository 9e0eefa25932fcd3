// A load generator that leaves the cores to the server: plain sockets, one request under way on each.
import { once } from "node:events";
import net from "node:net";

/** Sends JSON to a route for `seconds`, and gives the replies a second and each one's milliseconds, sorted. */
export async function load(url, route, { body, connections = 1, seconds }) {
  const { hostname, port, host } = new URL(url);
  const [times, began] = [[], performance.now()];

  async function converse() {
    const socket = net.connect({ host: hostname, port, noDelay: true }).setEncoding("latin1");
    let [received, sent] = ["", 0];
    const ask = () => {
      const json = JSON.stringify(body());
      sent = performance.now();
      if (sent > began + 1000 * seconds) return socket.end();
      const headers = `host: ${host}\r\ncontent-type: application/json\r\ncontent-length: ${json.length}`;
      socket.write(`POST ${route} HTTP/1.1\r\n${headers}\r\n\r\n${json}`);
    };
    socket.on("connect", ask).on("data", (text) => {
      received += text;
      const headEnd = received.indexOf("\r\n\r\n");
      if (headEnd < 0 || received.length < headEnd + 4 + Number(/content-length: (\d+)/i.exec(received)[1])) return;
      if (!received.startsWith("HTTP/1.1 200") || received.includes('"error"'))
        return socket.destroy(new Error(received));
      times.push(performance.now() - sent);
      received = "";
      ask();
    });
    await once(socket, "close");
  }

  await Promise.all(Array.from({ length: connections }, converse));
  return { perSecond: (1000 * times.length) / (performance.now() - began), times: times.sort((a, b) => a - b) };
}

export const percentile = (sorted, share) => sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))];
