import * as v from "valibot";
import { type Fields, isFields } from "../../system/values.ts";

// What the routes' bodies are made of.

export const about = <T extends v.GenericSchema>(schema: T, text: string) =>
  v.optional(v.pipe(schema, v.description(text)));
export const whole = (least: number) =>
  v.pipe(v.number("a whole number"), v.integer("a whole number"), v.minValue(least));
export const text = v.string("text");
export const flag = v.boolean("true or false");
export const texts = v.array(text, "a list of text");
export const someTexts = v.pipe(texts, v.nonEmpty("a list that is not empty"));
const object = v.looseObject({}, "an object");
/** `object` alone takes a list too. */
export const values = v.pipe(v.custom<Fields>(isFields, "an object"), object);
export const objects = v.array(object, "a list of objects");

export const RUN = {
  caller: about(text, "Who is asking. A canary gives one caller one version"),
  inject_failure: about(texts, "Such as summarize:0.3 or context_window:1024"),
  seed: about(whole(0), "For injected failures and for samples"),
};
