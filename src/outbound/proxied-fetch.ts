// Requests to other servers. Node's own fetch takes no notice of HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
import type { Dispatcher, RequestInit, Response } from "undici";

export type ProxiedFetch = (url: string, request: RequestInit) => Promise<Response>;

/** undici reports one as a cancelled request, with the status two causes down. */
function nameRefusedTunnel(error: Error): never {
  const { message = "" } = (error.cause as { cause?: Error } | undefined)?.cause ?? {};
  const status = /^Proxy response \((\d+)\)/.exec(message)?.[1];
  throw status ? new Error(`The proxy answered ${status}.`) : error;
}

/** A fetch with connections of its own. It loads undici and reads the variables at its first call. */
export function proxiedFetch(): ProxiedFetch {
  let dispatcher: Dispatcher | undefined;
  return async (url, request) => {
    const { EnvHttpProxyAgent, fetch } = await import("undici");
    try {
      // Many proxies open tunnels only to port 443, so plain HTTP is forwarded, as curl does it.
      dispatcher ??= new EnvHttpProxyAgent({ proxyTunnel: false });
    } catch {
      // Without the cause, which repeats the address and its password.
      throw new Error("The server's HTTP_PROXY and HTTPS_PROXY must be like http://host:3128.");
    }
    return fetch(url, { ...request, dispatcher }).catch(nameRefusedTunnel);
  };
}
