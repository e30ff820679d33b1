/** A server may be named by its item id too. */
export const serverName = (typed: string) => typed.replace(/^mcp\//, "");
