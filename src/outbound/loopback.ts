import net from "node:net";

const LOOPBACK = new net.BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export function isLoopback(host: string): boolean {
  // The usual case, for which the list would build an address on every request.
  if (host === "127.0.0.1") return true;
  const address = host.replace(/^\[(.*)\]$/, "$1");
  const family = net.isIP(address);
  return family ? LOOPBACK.check(address, family === 6 ? "ipv6" : "ipv4") : host.toLowerCase() === "localhost";
}
