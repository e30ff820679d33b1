import { workForDaemon } from "../../server/api/work.ts";

export async function hubWorkerCommand(): Promise<number> {
  await workForDaemon();
  return 0;
}
