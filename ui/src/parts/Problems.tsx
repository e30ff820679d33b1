import { Alert, Stack } from "@mantine/core";
import { CircleAlert, TriangleAlert } from "lucide-react";
import type { Problem } from "../../../src/system/errors.ts";
import { COMMON } from "../words/common.ts";
import { useWords } from "../words/language.ts";
import { Path } from "./names.tsx";
import { Explained } from "./Sentence.tsx";
import { useSome } from "./Some.tsx";

type Found = readonly (Partial<Problem> & { message: string })[];

function List({ problems, isError }: { problems: Found; isError?: boolean }) {
  const t = useWords(COMMON);
  const [shown, more] = useSome(problems, 2);
  if (problems.length === 0) return null;
  const Icon = isError ? CircleAlert : TriangleAlert;
  const title = (isError ? t.errors : t.warnings)(problems.length);
  return (
    <Alert color={isError ? "red" : "yellow"} icon={<Icon size={18} />} title={title} flex="none" py="sm">
      <Stack gap="xs">
        {shown.map(({ path, line, message, hint }, at) => (
          <div key={at}>
            {path && <Path path={path} line={line} />}
            <Explained of={{ message, hint }} />
          </div>
        ))}
        {more}
      </Stack>
    </Alert>
  );
}

/** What a reply could not do, or wants to be known. */
export function Problems({ of: { errors = [], warnings = [] } }: { of: { errors?: Found; warnings?: Found } }) {
  return (
    <>
      <List problems={errors} isError />
      <List problems={warnings} />
    </>
  );
}
