/** From linux/audit.h and each architecture's table of system calls. */
const ARCHITECTURES: Partial<Record<string, { audit: number; socket: number; pair: number; keys: number }>> = {
  x64: { audit: 0xc000003e, socket: 41, pair: 53, keys: 248 },
  arm64: { audit: 0xc00000b7, socket: 198, pair: 199, keys: 217 },
};
const [IO_URING_SETUP, X32_CALLS] = [425, 0x40000000];
const [AF_INET, AF_INET6, AF_NETLINK, SOCK_STREAM, SOCK_SEQPACKET] = [2, 10, 16, 1, 5];

// Classic BPF, over `struct seccomp_data`.
const [LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x54, 0x15, 0x35, 0x06];
const [NUMBER, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];
const [ALLOW, EPERM] = [0x7fff0000, 0x00050001];

/** A jump names its labels. Without one it goes on. */
type Instruction = [code: number, value: number, then?: string, otherwise?: string];

/**
 * A network namespace does not cover Unix sockets with a path, and a read-only mount does not keep them from being
 * connected to. This filter refuses them, with io_uring, which can open one too, and the kernel's keyrings.
 * None on an architecture that it is not written for.
 */
export function socketFilter(architecture: string): Buffer | undefined {
  const calls = ARCHITECTURES[architecture];
  if (!calls) return undefined;
  const any = (values: number[], label: string) => values.map((value): Instruction => [IF_EQUAL, value, label]);
  const program: (Instruction | string)[] = [
    [LOAD, ARCHITECTURE],
    [IF_EQUAL, calls.audit, undefined, "refuse"],
    [LOAD, NUMBER],
    [IF_AT_LEAST, X32_CALLS, "refuse"],
    ...any([IO_URING_SETUP, calls.keys, calls.keys + 1, calls.keys + 2], "refuse"),
    [IF_EQUAL, calls.pair, "pair"],
    [IF_EQUAL, calls.socket, undefined, "allow"],
    [LOAD, FIRST_ARGUMENT],
    ...any([AF_INET, AF_INET6, AF_NETLINK], "allow"),
    [RETURN, EPERM],
    // Event loops need pairs. Only one for datagrams could be pointed at another socket.
    "pair",
    [LOAD, SECOND_ARGUMENT],
    [AND, 0xf],
    ...any([SOCK_STREAM, SOCK_SEQPACKET], "allow"),
    "refuse",
    [RETURN, EPERM],
    "allow",
    [RETURN, ALLOW],
  ];
  const instructionsOf = (part: typeof program) => part.filter((entry) => typeof entry !== "string");
  const placeOf = (label: string) => instructionsOf(program.slice(0, program.indexOf(label))).length;
  return Buffer.concat(
    instructionsOf(program).map(([code, value, ...labels], at) => {
      const bytes = Buffer.alloc(8);
      bytes.writeUInt16LE(code);
      labels.forEach((label, branch) => label && bytes.writeUInt8(placeOf(label) - at - 1, 2 + branch));
      bytes.writeUInt32LE(value, 4);
      return bytes;
    }),
  );
}
