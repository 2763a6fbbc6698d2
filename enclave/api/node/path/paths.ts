import { expectString, invalidType } from "../errors.js";
import type { Flavour } from "./flavour.js";

type Parts = Record<"root" | "dir" | "base" | "ext" | "name", string>;

/** Node's `path` in one flavour. The working directory is the root. */
export function definePaths(flavour: Flavour) {
  const { sep, delimiter, separators } = flavour;
  const separator = new RegExp(`[${RegExp.escape(separators)}]`);
  const isSeparator = (character: string | undefined) => character !== undefined && separators.includes(character);

  function split(path: string) {
    expectString(path, "path");
    return flavour.split(path);
  }

  /** The names, with "." and ".." worked out. */
  function namesIn(rest: string, isAbsolute: boolean): string[] {
    const names: string[] = [];
    for (const name of rest.split(separator)) {
      if (name === ".." && names.length > 0 && names.at(-1) !== "..") names.pop();
      else if (name === ".." ? !isAbsolute : name !== "" && name !== ".") names.push(name);
    }
    return names;
  }

  function normalize(path: string): string {
    const { device, isAbsolute, rest } = split(path);
    const tail = namesIn(rest, isAbsolute).join(sep) || (isAbsolute ? "" : ".");
    return device + (isAbsolute ? sep : "") + tail + (tail && isSeparator(path.at(-1)) ? sep : "");
  }

  function join(...paths: string[]): string {
    for (const path of paths) expectString(path, "path");
    const [first = "", ...others] = paths.filter((path) => path !== "");
    // Two separators in front would name a share, which only the first path may do.
    const rest = first.length === 1 && isSeparator(first) ? `.${sep}` : sep;
    return normalize(others.length === 0 ? first : first + rest + others.join(sep));
  }

  function resolve(...paths: string[]): string {
    let [device, rest] = ["", ""];
    for (const next of paths.map(split)) {
      const isOtherDevice = device !== "" && next.device !== "" && flavour.fold(next.device) !== flavour.fold(device);
      rest = next.isAbsolute || isOtherDevice ? next.rest : rest + sep + next.rest;
      device = next.device || device;
    }
    return device + sep + namesIn(rest, true).join(sep);
  }

  function relative(from: string, to: string): string {
    const [start, end] = [split(resolve(from)), split(resolve(to))];
    if (flavour.fold(start.device) !== flavour.fold(end.device)) return resolve(to);
    const [up, down] = [namesIn(start.rest, true), namesIn(end.rest, true)];
    const differing = up.findIndex((name, index) => flavour.fold(name) !== flavour.fold(down[index] ?? ""));
    const common = differing < 0 ? up.length : differing;
    return [...up.slice(common).fill(".."), ...down.slice(common)].join(sep);
  }

  function parse(path: string): Parts {
    const { root } = split(path);
    let end = path.length;
    while (end > root.length && isSeparator(path[end - 1])) end--;
    let start = end;
    while (start > root.length && !isSeparator(path[start - 1])) start--;
    const base = path.slice(start, end);
    const dot = base === ".." ? 0 : base.lastIndexOf(".");
    const name = dot > 0 ? base.slice(0, dot) : base;
    return {
      root,
      dir: start > root.length ? path.slice(0, start - 1) : root,
      base,
      ext: base.slice(name.length),
      name,
    };
  }

  function format(parts: Partial<Parts> | null): string {
    if (typeof parts !== "object" || parts === null) throw invalidType("pathObject", "of type object", parts);
    const { root = "", dir, base, name = "", ext = "" } = parts;
    const folder = dir ? dir : root;
    const file = base ? base : name + (ext === "" || ext.startsWith(".") ? ext : `.${ext}`);
    return folder === root ? folder + file : folder + sep + file;
  }

  function basename(path: string, suffix = ""): string {
    expectString(suffix, "suffix");
    const { base } = parse(path);
    if (suffix === path) return "";
    return base !== suffix && base.endsWith(suffix) ? base.slice(0, base.length - suffix.length) : base;
  }

  function dirname(path: string): string {
    const { dir, base } = parse(path);
    // POSIX lets a system give two leading slashes a meaning of their own.
    return sep === "/" && dir === "/" && base !== "" && path.startsWith("//") ? "//" : dir || ".";
  }

  function toNamespacedPath(path: unknown): unknown {
    if (sep === "/" || typeof path !== "string" || path === "") return path;
    const resolved = resolve(path);
    if (/^\\\\[^?.]/.test(resolved)) return `\\\\?\\UNC${resolved.slice(1)}`;
    return /^[a-z]:/i.test(resolved) ? `\\\\?\\${resolved}` : resolved;
  }

  const isAbsolute = (path: string) => split(path).isAbsolute;
  const extname = (path: string) => parse(path).ext;
  return {
    sep,
    delimiter,
    normalize,
    join,
    resolve,
    relative,
    parse,
    format,
    basename,
    dirname,
    extname,
    isAbsolute,
    toNamespacedPath,
  };
}
