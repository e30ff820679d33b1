import { chunk, data, openStream, REPLIES, type Step } from "../proxy/upstream.ts";

export interface Call {
  name: string;
  /** Text is sent as it is. */
  input: unknown;
}

export const call = (name: string, input: unknown = {}): Call => ({ name, input });

let ids = 0;

export const replies =
  (
    line: string | Call | Call[],
    { finish = "", usage = { prompt_tokens: 11, completion_tokens: 7 } as object | null } = {},
  ): Step =>
  (heard) => {
    const calls = typeof line === "string" ? [] : [line].flat();
    const deltas = calls.map(({ name, input }, index) => ({
      tool_calls: [
        {
          index,
          id: `call_${++ids}`,
          function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
        },
      ],
    }));
    const chunks = (typeof line === "string" ? [{ content: line }] : deltas).map((delta) => chunk(delta));
    const end = chunk({}, finish || (calls.length > 0 ? "tool_calls" : "stop"));
    openStream(heard).end(
      [
        REPLIES["openai-compatible"].head,
        ...chunks,
        end,
        usage ? data({ choices: [], usage }) : "",
        "data: [DONE]\n\n",
      ].join(""),
    );
  };
