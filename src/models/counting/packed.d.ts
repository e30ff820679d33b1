/** The build writes these. Each is JSON, gzipped and in base64. */
declare module "#vocabularies/*" {
  export const packed: string;
}
