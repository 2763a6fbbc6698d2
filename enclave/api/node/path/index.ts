import { posixFlavour, windowsFlavour } from "./flavour.js";
import { definePaths } from "./paths.js";

const flavours = { posix: definePaths(posixFlavour), win32: definePaths(windowsFlavour) };
Object.assign(flavours.win32, flavours);

export default Object.assign(flavours.posix, flavours);
