import { ResourceNotFoundError, UriTemplate } from "@modelcontextprotocol/server";
import { Recent } from "../../system/recent.ts";
import { asText, type Fields, isFields } from "../../system/values.ts";
import type { Call } from "../upstream/call.ts";
import { changeNotice } from "../upstream/notices.ts";
import { type Gateway, type Member, upstreamOf } from "./gateway.ts";
import { gather } from "./gather.ts";

const MOST_LINKS = 10_000;
/** Where two servers list one URI, the later one's goes by this form. */
const ALIAS = /^loadout:\/\/([^/]*)\/(.*)$/s;
const aliasOf = (server: string, uri: string) => `loadout://${encodeURIComponent(server)}/${uri}`;

function fits(template: string, uri: string): boolean {
  try {
    return template === uri || new UriTemplate(template).match(uri) !== null;
  } catch {
    return false;
  }
}

/** Tells which server a URI is of. URIs stay as they are, since results and other resources refer to them. */
export class Resources {
  readonly #gateway: Gateway;
  /** The URIs that came in results, with their server's name. */
  readonly #links = new Recent<string, string>(MOST_LINKS);
  readonly #subscribedAliases = new Set<string>();

  constructor(gateway: Gateway) {
    this.#gateway = gateway;
  }

  async list(list: "resources" | "resourceTemplates"): Promise<Fields[]> {
    const onLate = () => this.#gateway.tell(changeNotice(list));
    const { found } = await gather(this.#gateway.members, (upstream) => upstream.list(list), { onLate });
    const key = list === "resources" ? "uri" : "uriTemplate";
    const taken = new Set<unknown>();
    return found.flatMap(({ served, value }) =>
      value.map((entry) => {
        if (taken.has(entry[key])) return { ...entry, [key]: aliasOf(served.name, String(entry[key])) };
        taken.add(entry[key]);
        return entry;
      }),
    );
  }

  /** Notes the links and embedded resources in a tool's or a prompt's result. */
  noteLinks({ served }: Member, { content, messages }: Fields): void {
    const blocks: unknown[] = Array.isArray(messages)
      ? messages.map((one: unknown) => isFields(one) && one.content)
      : Array.isArray(content)
        ? content
        : [];
    for (const block of blocks) {
      const uri = isFields(block) && (isFields(block.resource) ? block.resource : block).uri;
      if (typeof uri === "string") this.#links.set(uri, served.name);
    }
  }

  /** The server of a URI or a template, and what that server calls it. */
  async route(uri: string): Promise<{ member: Member; uri: string }> {
    const { members, scope } = this.#gateway;
    if (scope.only !== undefined) return { member: this.#gateway.member(scope.only), uri };
    const [, alias, inner = uri] = ALIAS.exec(uri) ?? [];
    const isNamed = ({ served }: Member) => encodeURIComponent(served.name) === alias;
    const lists = ({ upstream }: Member) => upstream?.known?.resources?.some((entry) => entry.uri === uri);
    const isLinked = ({ served }: Member) => served.name === this.#links.get(uri);
    const matches = ({ upstream }: Member) =>
      upstream?.known?.resourceTemplates?.some((entry) => fits(String(entry.uriTemplate), uri));
    const find = () => members.find(isNamed) ?? members.find(isLinked) ?? members.find(lists) ?? members.find(matches);
    if (!find()) await Promise.all([this.list("resources"), this.list("resourceTemplates")]);
    const withResources = members.filter(({ upstream }) => upstream?.known?.capabilities.resources);
    // Asking each in turn would show one server's URI to the others.
    const member = find() ?? (withResources.length === 1 ? withResources[0] : undefined);
    if (!member) throw new ResourceNotFoundError(uri);
    return { member, uri: isNamed(member) ? inner : uri };
  }

  async read(params: Fields, call: Call): Promise<Fields> {
    const { member, uri } = await this.route(asText(params.uri));
    const result = await upstreamOf(member).request({ method: "resources/read", params: { ...params, uri } }, call);
    if (uri === params.uri || !Array.isArray(result.contents)) return result;
    return {
      ...result,
      contents: result.contents.map((one: Fields) => (one.uri === uri ? { ...one, uri: params.uri } : one)),
    };
  }

  async subscribe(asked: string): Promise<void> {
    const { member, uri } = await this.route(asked);
    if (uri !== asked) this.#subscribedAliases.add(asked);
    await upstreamOf(member).subscribe(uri, this.#gateway);
  }

  async unsubscribe(asked: string): Promise<void> {
    const { member, uri } = await this.route(asked);
    this.#subscribedAliases.delete(asked);
    await upstreamOf(member).unsubscribe(this.#gateway, uri);
  }

  /** The name under which the client subscribed to one of a server's URIs. */
  asSubscribed(server: string, uri: string): string {
    return this.#subscribedAliases.has(aliasOf(server, uri)) ? aliasOf(server, uri) : uri;
  }
}
