// Node's own code for these, as a package.
export { format, formatWithOptions, inspect, stripVTControlCharacters } from "node-inspect-extracted";
