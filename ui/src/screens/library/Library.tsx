import { lazy } from "react";
import { useHashLocation } from "wouter/use-hash-location";
import { subjectAt } from "./addresses.ts";
import { Shelf } from "./Shelf.tsx";

const Editor = lazy(() => import("./editor/Editor.tsx"));

export function Library() {
  const [path] = useHashLocation();
  const subject = subjectAt(path);
  return subject ? <Editor key={path} subject={subject} /> : <Shelf />;
}
