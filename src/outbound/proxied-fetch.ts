// Requests to other servers. Node's own fetch takes no notice of HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
import type { Dispatcher, RequestInit, Response } from "undici";
import { isLoopback } from "./loopback.js";

export type ProxiedFetch = (url: string, request: RequestInit) => Promise<Response>;

const UNREADABLE = "The server's HTTP_PROXY and HTTPS_PROXY must be like http://host:3128.";

/** undici wraps a dispatcher's error, and reports a refused tunnel as a cancelled request with the status two causes down. */
function nameProxyFault(error: Error): never {
  const cause = error.cause as Error | undefined;
  if (cause?.message === UNREADABLE) throw cause;
  const { message = "" } = (cause?.cause as Error | undefined) ?? {};
  const status = /^Proxy response \((\d+)\)/.exec(message)?.[1];
  throw status ? new Error(`The proxy answered ${status}.`) : error;
}

/** To a proxy, a loopback address would mean its own machine. Each redirect is routed anew. */
function newDispatcher({ Agent, EnvHttpProxyAgent }: typeof import("undici")): Dispatcher {
  let proxied: Dispatcher | undefined;
  return new Agent().compose((direct) => (request, handler) => {
    if (isLoopback(new URL(`${request.origin}`).hostname)) return direct(request, handler);
    try {
      // Many proxies open tunnels only to port 443, so plain HTTP is forwarded, as curl does it.
      proxied ??= new EnvHttpProxyAgent({ proxyTunnel: false });
    } catch {
      // Without the cause, which repeats the address and its password.
      throw new Error(UNREADABLE);
    }
    return proxied.dispatch(request, handler);
  });
}

/** A fetch with connections of its own. It loads undici and reads the variables when it first needs them. */
export function proxiedFetch(): ProxiedFetch {
  let dispatcher: Dispatcher | undefined;
  return async (url, request) => {
    const undici = await import("undici");
    dispatcher ??= newDispatcher(undici);
    return undici.fetch(url, { ...request, dispatcher }).catch(nameProxyFault);
  };
}
