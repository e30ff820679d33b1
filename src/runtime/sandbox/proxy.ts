import { lookup } from "node:dns/promises";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { BlockList, connect, isIP, type Server, type Socket } from "node:net";
import { pipeline } from "node:stream";
import { errorCode } from "../../system/errors.ts";
import { omit } from "../../system/values.ts";

const MOST_CONNECTIONS = 256;

/** This machine, and the link-local addresses at which a cloud hands out its credentials. */
const NEAR = new BlockList();
for (const network of ["0.0.0.0", "127.0.0.0"]) NEAR.addSubnet(network, 8);
NEAR.addSubnet("169.254.0.0", 16);
NEAR.addSubnet("::", 127, "ipv6");
NEAR.addSubnet("fe80::", 10, "ipv6");

interface Address {
  name: string;
  port: number | undefined;
}

/** `HOST` or `HOST:PORT`. A URL spells each host one way: in lower case, in Punycode, and with IPv4 in four parts. */
function addressIn(text: string): Address | undefined {
  const [, host = "", port] = /^(.*?)(?::(\d+))?$/.exec(isIP(text) === 6 ? `[${text}]` : text) ?? [];
  if (!URL.canParse(`http://${host}`) || Number(port) > 65_535) return undefined;
  const name = new URL(`http://${host}`).hostname.replace(/^\[|[\].]$/g, "");
  return { name, port: port === undefined ? undefined : Number(port) };
}

const oneLoopback = (name: string) => (name === "127.0.0.1" || name === "::1" ? "localhost" : name);
const isNear = (ip: string) => NEAR.check(ip, isIP(ip) === 6 ? "ipv6" : "ipv4");

/** The entry of `permissions.network` that covers `HOST:PORT`. */
export function entryFor(entries: string[], address: string): string | undefined {
  const wanted = addressIn(address);
  return entries.find((entry) => {
    const allowed = addressIn(entry);
    if (!wanted || !allowed || (allowed.port ?? wanted.port) !== wanted.port) return false;
    if (!allowed.name.startsWith("*")) return oneLoopback(allowed.name) === oneLoopback(wanted.name);
    const isOwn = wanted.name === "localhost" || (isIP(wanted.name) !== 0 && isNear(wanted.name));
    return !isOwn && wanted.name.endsWith(allowed.name.slice(1));
  });
}

class Refusal extends Error {}

/** A sandbox's only way out: an HTTP proxy for its declared hosts. */
export class AllowingProxy {
  onRefusal: (address: string) => void = () => {};
  readonly #entries: string[];
  readonly #sockets = new Set<Socket>();
  readonly #http = createServer({ requestTimeout: 0 }, (asked, answer) => void this.#forward(asked, answer));
  #listener: Server | undefined;

  constructor(entries: string[]) {
    this.#entries = entries;
    this.#http.on("connect", (asked, client: Socket, head) => void this.#tunnel(asked.url ?? "", client, head));
  }

  serve(listener: Server): void {
    this.#listener = listener;
    listener.maxConnections = MOST_CONNECTIONS;
    listener.on("error", () => {});
    listener.on("connection", (socket) => this.#http.emit("connection", this.#kept(socket)));
  }

  close(): void {
    this.#listener?.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #kept(socket: Socket): Socket {
    this.#sockets.add(socket);
    return socket.on("error", () => {}).once("close", () => this.#sockets.delete(socket));
  }

  async #connect(address: string): Promise<Socket> {
    const refuse = () => (this.onRefusal(address), new Refusal());
    const { name = "", port } = addressIn(address) ?? {};
    if (port === undefined || entryFor(this.#entries, address) === undefined) throw refuse();
    // Whoever owns a name can point it at this machine.
    const mayBeNear = name === "localhost" || isIP(name) !== 0;
    const found = (await lookup(name, { all: true })).filter(({ address: ip }) => mayBeNear || !isNear(ip));
    if (found.length === 0) throw refuse();
    const socket = this.#kept(
      connect({ host: name, port, autoSelectFamily: true, lookup: (_name, _options, done) => done(null, found) }),
    );
    return new Promise((done, fail) => socket.once("connect", () => done(socket)).once("error", fail));
  }

  async #tunnel(address: string, client: Socket, head: Buffer): Promise<void> {
    try {
      const remote = await this.#connect(address);
      client.write("HTTP/1.1 200 Connected\r\n\r\n");
      remote.write(head);
      pipeline(client, remote, client, () => remote.destroy());
    } catch (error) {
      client.end(`HTTP/1.1 ${statusOf(error).join(" ")}\r\ncontent-length: 0\r\n\r\n`);
    }
  }

  async #forward(asked: IncomingMessage, answer: ServerResponse): Promise<void> {
    try {
      const { hostname, host, port, pathname, search } = new URL(asked.url ?? "");
      const remote = await this.#connect(`${hostname}:${port || 80}`);
      const headers = { ...omit(asked.headers, ["proxy-connection", "proxy-authorization"]), host };
      const options = { method: asked.method, path: pathname + search, headers, createConnection: () => remote };
      answer.once("close", () => remote.destroy());
      const onward = request(options, (reply) => {
        // Node refuses to write some statuses that it reads.
        if (reply.statusCode! < 100) return void answer.destroy();
        pipeline(reply, answer.writeHead(reply.statusCode!, reply.rawHeaders), () => {});
      });
      asked.pipe(onward.on("error", () => answer.destroy()));
    } catch (error) {
      answer.writeHead(...statusOf(error)).end();
    }
  }
}

const statusOf = (error: unknown): [number, string] =>
  error instanceof Refusal ? [403, "Not in permissions.network"] : [502, `Not reached (${errorCode(error)})`];

/** What makes ordinary clients use the proxy. */
export function proxyVariables(port: number): Record<string, string> {
  const url = `http://127.0.0.1:${port}`;
  const lower = { http_proxy: url, https_proxy: url, no_proxy: "" };
  const upper = Object.entries(lower).map(([name, value]) => [name.toUpperCase(), value] as const);
  return { ...lower, ...Object.fromEntries(upper), NODE_USE_ENV_PROXY: "1" };
}
