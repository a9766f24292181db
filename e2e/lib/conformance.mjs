// Lets the conformance suite load on Node 20. It imports globSync, which came in 22, for a command that is not run here.
import fs from "node:fs";
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

if (isMainThread && !fs.globSync) register(import.meta.url);

/** @type {import("node:module").ResolveHook} */
export function resolve(specifier, context, next) {
  if (specifier !== "fs" || !context.parentURL?.includes("/conformance/")) return next(specifier, context);
  return { shortCircuit: true, url: "data:text/javascript,export * from 'node:fs'; export { default } from 'node:fs'; export const globSync = null" };
}
