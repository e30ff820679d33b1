import type { ComponentProps } from "react";
import { Diff } from "../../parts/Diff.tsx";
import { useSome } from "../../parts/Some.tsx";

type DiffProps = ComponentProps<typeof Diff>;

/** A skill may have thousands of files. */
export function Diffs({ of, sides }: { of: readonly DiffProps["of"][]; sides?: DiffProps["sides"] }) {
  const [shown, more] = useSome(of, 5);
  return (
    <>
      {shown.map((one, at) => (
        <Diff key={at} of={one} sides={sides} />
      ))}
      {more}
    </>
  );
}
