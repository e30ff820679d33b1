import type { Host } from "../../../system/host.ts";

/** A command waits this long at its end for a collector that is down. The SDK's own default is 10 s. */
const DEFAULT_TIMEOUT_MS = 3000;

export interface OtlpSettings {
  url: string;
  protocol: "http/protobuf" | "http/json";
  timeoutMs: number;
}

const isSaid = (value: string | undefined, word: string) => value?.trim().toLowerCase() === word;

/** People set the standard variables for other programs too, so a process that started by itself needs this besides. */
export const isAskedForByName = ({ env }: Host) => isSaid(env.LOADOUT_OTLP, "on");

/** Where traces go, or why they cannot. None without an endpoint: no default address is ever tried. */
export function otlpSettings({ env }: Host): OtlpSettings | string | undefined {
  const setting = (name: string) =>
    env[`OTEL_EXPORTER_OTLP_TRACES_${name}`]?.trim() || env[`OTEL_EXPORTER_OTLP_${name}`]?.trim() || undefined;
  const endpoint = setting("ENDPOINT");
  const exporters = (env.OTEL_TRACES_EXPORTER?.trim() || "otlp").split(",");
  const isOff = isSaid(env.OTEL_SDK_DISABLED, "true") || isSaid(env.LOADOUT_OTLP, "off");
  if (!endpoint || isOff || !exporters.some((name) => isSaid(name, "otlp"))) return undefined;
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint))
    return "the OTLP endpoint should be an address that starts with http:// or https://";
  const protocol = setting("PROTOCOL")?.toLowerCase() ?? "http/protobuf";
  if (protocol !== "http/protobuf" && protocol !== "http/json")
    return "the OTLP protocol should be http/protobuf or http/json, which collectors take on port 4318";
  const url = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT?.trim() ? endpoint : `${endpoint.replace(/\/$/, "")}/v1/traces`;
  const timeoutMs = Number(setting("TIMEOUT"));
  return { url, protocol, timeoutMs: timeoutMs > 0 && timeoutMs < 2 ** 31 ? timeoutMs : DEFAULT_TIMEOUT_MS };
}
