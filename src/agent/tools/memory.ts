import { MEMORY_TYPES, type NewMemory } from "../memory.ts";
import { builtIn, object, oneOf, text } from "./define.ts";

export const saveMemory = builtIn<NewMemory>({
  name: "save_memory",
  description:
    "Remember a lasting fact for later runs in this project. The same name replaces it, and an empty body forgets it.",
  schema: object({ name: text(), type: oneOf(...MEMORY_TYPES), description: text("One line"), body: text() }),
  run: (memory, { agent }) => agent.session.memory.save(memory),
});
