// Node's old URL parser, as a package.
import legacy, { type Url } from "url/url.js";
import { expectString } from "../errors.js";
import querystring from "../querystring.js";

const { prototype } = legacy.Url;
const [parse, format] = [Reflect.get(prototype, "parse"), Reflect.get(prototype, "format")];

prototype.parse = function (text, parsesQuery, slashesDenoteHost) {
  expectString(text, "url");
  parse.call(this, text, parsesQuery, slashesDenoteHost);
  if (parsesQuery) Object.setPrototypeOf(this.query, null);
  if (this.search === "") this.search = null;
  return this;
};

// The package would write the query with options that only "qs" knows.
prototype.format = function () {
  const search = this.search ? this.search : querystring.stringify(this.query);
  return format.call(Object.create(this, { search: { value: search }, query: { value: null } }) as Url);
};

export default legacy;
