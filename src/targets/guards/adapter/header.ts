declare const TOOL: string;
declare const CAN_ASK: boolean;
declare const CHECKS_FILE: string;
declare const PROJECT_FROM_HERE: string | null;
declare const SETS_PROJECT_DIR: boolean;

/** Sync writes these constants at the top of each tool's copy. */
export const thisTool = {
  id: TOOL,
  canAsk: CAN_ASK,
  checksFile: CHECKS_FILE,
  projectFromHere: PROJECT_FROM_HERE,
  setsProjectDir: SETS_PROJECT_DIR,
};
