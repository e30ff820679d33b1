import { crc32, deflateSync } from "node:zlib";

// The shapes of ui/public/icon.svg, drawn here since no tray or window takes an SVG.

type Shape = [x: number, y: number, width: number, height: number, radius: number, rgb: number[]];

const GRID = 64;
const WHITE = [255, 255, 255];
const LOGO: Shape[] = [
  [0, 0, 64, 64, 14, [0x4f, 0x46, 0xe5]],
  [14, 16, 36, 8, 4, WHITE],
  [14, 28, 27, 8, 4, WHITE],
  [14, 40, 18, 8, 4, WHITE],
];
const ALERT: Shape[] = [
  [32, 32, 32, 32, 16, WHITE],
  [35, 35, 26, 26, 13, [0xdc, 0x26, 0x26]],
];

/** How far a point lies outside a rounded rectangle. */
function distance([left, top, width, height, radius]: Shape, x: number, y: number): number {
  const beyond = (at: number, start: number, length: number) =>
    Math.max(Math.abs(at - start - length / 2) - (length / 2 - radius), 0);
  return Math.hypot(beyond(x, left, width), beyond(y, top, height)) - radius;
}

/** RGBA, row by row. */
export function iconPixels(size: number, hasAlert = false): Buffer {
  const pixels = Buffer.alloc(size * size * 4);
  const unit = GRID / size;
  for (const shape of hasAlert ? [...LOGO, ...ALERT] : LOGO) {
    for (let at = 0; at < size * size; at += 1) {
      const outside = distance(shape, ((at % size) + 0.5) * unit, (Math.floor(at / size) + 0.5) * unit);
      const cover = Math.min(0.5 - outside / unit, 1);
      if (cover <= 0) continue;
      const below = (pixels[at * 4 + 3]! / 255) * (1 - cover);
      const blend = (value: number, channel: number) =>
        (value * cover + pixels[at * 4 + channel]! * below) / (cover + below);
      pixels.set([...shape[5].map(blend), (cover + below) * 255].map(Math.round), at * 4);
    }
  }
  return pixels;
}

function bigEndian(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function chunk(type: string, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat([Buffer.from(type), ...parts]);
  return Buffer.concat([bigEndian(body.length - type.length), body, bigEndian(crc32(body))]);
}

export function iconPng(size: number, hasAlert = false): Buffer {
  const pixels = iconPixels(size, hasAlert);
  const unfiltered = Array.from({ length: size }, (_, row) => [
    Buffer.of(0),
    pixels.subarray(row * size * 4, (row + 1) * size * 4),
  ]);
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    // Eight bits for each of red, green, blue and alpha.
    chunk("IHDR", bigEndian(size), bigEndian(size), Buffer.of(8, 6, 0, 0, 0)),
    chunk("IDAT", deflateSync(Buffer.concat(unfiltered.flat()))),
    chunk("IEND"),
  ]);
}

/** Windows's format, around one PNG. A size of 256 is written as 0. */
export function iconIco(size: number, hasAlert = false): Buffer {
  const png = iconPng(size, hasAlert);
  const header = Buffer.of(0, 0, 1, 0, 1, 0, size % 256, size % 256, 0, 0, 1, 0, 32, 0, 0, 0, 0, 0, 22, 0, 0, 0);
  header.writeUInt32LE(png.length, 14);
  return Buffer.concat([header, png]);
}

/** The format of macOS, in which `ic08` is a PNG of 256 pixels. Each length counts its own header. */
export function iconIcns(): Buffer {
  const part = (type: string, body: Buffer) => Buffer.concat([Buffer.from(type), bigEndian(body.length + 8), body]);
  return part("icns", part("ic08", iconPng(256)));
}
