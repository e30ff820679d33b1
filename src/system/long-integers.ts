// JavaScript rounds a whole number above 2^53, such as a 64-bit id, when it parses JSON.

/** Quick, and true also where the digits stand in a string. */
const mayHoldLongInteger = (json: string) => /[:,[]\s*-?\d{16}/.test(json);

export const AS_TEXT = "a whole number above 2^53, which is passed on as text so that it keeps its digits";

/** The same JSON, with each such number in quotes. */
export function quoteLongIntegers(json: string): string {
  if (!mayHoldLongInteger(json)) return json;
  let isInString = false;
  return json.replace(/\\.|"|(?<![\w.+-])-?\d{16,}(?![\w.])/g, (found) => {
    if (found === '"') isInString = !isInString;
    return isInString || !/\d$/.test(found) || Number.isSafeInteger(Number(found)) ? found : `"${found}"`;
  });
}
