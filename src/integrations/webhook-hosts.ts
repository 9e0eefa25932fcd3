const DEFAULT_PORTS: Record<string, string> = { "http:": "80", "https:": "443" };

/** `entry` is "host", "host:port" or "*.domain". It is parsed as the URL was, so both are in one spelling. */
function allows(entry: string, url: URL): boolean {
  const [, wildcard, host, port] = /^(\*\.)?(\[.*\]|[^:*]+)(?::(\d+))?$/.exec(entry) ?? [];
  const name = host && URL.parse(`http://${host}`)?.hostname;
  if (!name || (port && Number(port) !== Number(url.port || DEFAULT_PORTS[url.protocol]))) return false;
  return wildcard ? url.hostname.endsWith(`.${name}`) : url.hostname === name;
}

/** Why nothing may be sent to `webhook`, if so. It repeats no path or query, which may hold a secret. */
export function webhookRefusal(hosts: string[], webhook: string): string | undefined {
  const url = URL.parse(webhook);
  if (!url || !(url.protocol in DEFAULT_PORTS)) return "webhook must be a URL like https://hooks.example.com/nodewise.";
  if (url.username || url.password) {
    return "webhook must have no user name or password. The receiver can check the signature instead.";
  }
  if (hosts.some((entry) => allows(entry, url))) return undefined;
  return `Webhooks may not be sent to ${url.host}. The server's operator can add it to NODEWISE_WEBHOOK_HOSTS.`;
}
