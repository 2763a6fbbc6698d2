// What sets POSIX's paths and Windows's apart.

export interface Split {
  /** As written, such as "/", "C:" or "\\\\server\\share\\". */
  root: string;
  /** A drive or a share, normalised. */
  device: string;
  isAbsolute: boolean;
  rest: string;
}

export interface Flavour {
  sep: string;
  delimiter: string;
  /** Every character that separates. */
  separators: string;
  split(path: string): Split;
  /** The form in which two names are compared. */
  fold(name: string): string;
}

export const posixFlavour: Flavour = {
  sep: "/",
  delimiter: ":",
  separators: "/",
  split(path) {
    const root = path.startsWith("/") ? "/" : "";
    return { root, device: "", isAbsolute: root !== "", rest: path.slice(root.length) };
  },
  fold: (name) => name,
};

export const windowsFlavour: Flavour = {
  sep: "\\",
  delimiter: ";",
  separators: "\\/",
  split(path) {
    const [root = "", server, share, drive = ""] =
      /^(?:[\\/]{2}([^\\/]+)[\\/]+([^\\/]+)|([a-z]:))?[\\/]?/i.exec(path) ?? [];
    const device = server === undefined ? drive : `\\\\${server}\\${share ?? ""}`;
    return { root, device, isAbsolute: root !== drive, rest: path.slice(root.length) };
  },
  fold: (name) => name.toLowerCase(),
};
