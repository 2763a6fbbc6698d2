import { attempt, type Random } from "../../support/probe.js";

const NAME_PIECES = [..."ab é;=\\'", "😀", '"', "\r\n"];

function describeForm(form: FormData) {
  const describe = async (value: string | File) =>
    typeof value === "string" ? value : [value.name, value.type, await value.bytes()];
  return Promise.all([...form].map(async ([name, value]) => [name, await describe(value)]));
}

function anyForm(random: Random): FormData {
  const form = new FormData();
  random.array(5, () => {
    const name = () => `n${random.string(4, NAME_PIECES)}n`;
    const blob = new Blob([random.bytes(random.int(0, 20)), "\r\n--"], { type: random.pick(["", "image/png"]) });
    if (random.bool()) form.append(name(), random.string(10, [..."ab-é\r\n"]));
    else form.append(name(), blob, name());
  });
  return form;
}

export async function blobs(random: Random) {
  const part = () => random.pick([random.string(6), random.bytes(4), random.bytes(4).buffer, new Blob(["in"]), 7]);
  const blob = new Blob(random.array(4, part) as BlobPart[], { type: random.pick(["A/b", "é", undefined]) });
  const index = () => random.pick([undefined, random.int(-30, 30)]);
  const slice = blob.slice(index(), index(), random.pick(["C/d", undefined]));
  const streamed = await new Response(slice.stream()).bytes();
  return [blob.size, blob.type, await blob.text(), slice.type, await slice.arrayBuffer(), streamed, String(blob)];
}

export async function blobsKeepTheirBytes(random: Random) {
  const bytes = random.bytes(8);
  const file = new File([bytes], "name", { lastModified: random.int(0, 1e9) });
  bytes.fill(0);
  (await file.bytes()).fill(1);
  (await new Response(file).bytes()).fill(2);
  (await file.stream().getReader().read()).value?.fill(3);
  return [await file.bytes(), file.name, file.lastModified];
}

export async function editingForms(random: Random) {
  const form = new FormData();
  const steps = random.array(20, () => {
    const name = random.pick("abc");
    const value = random.pick([[random.string(3)], [new Blob(["x"])], [new File([], "f")], [new File([], "f"), "g"]]);
    const method = random.pick(["append", "append", "set", "delete"]);
    Reflect.apply(Reflect.get(form, method), form, [name, ...value]);
    return [form.has("a"), String(form.get("b")), form.getAll("c").length];
  });
  return [steps, await describeForm(form)];
}

export async function writingMultipart(random: Random) {
  const response = new Response(anyForm(random));
  const boundary = response.headers.get("content-type")?.split("boundary=")[1] ?? "";
  return (await response.text()).replaceAll(boundary, "BOUNDARY");
}

export async function readingMultipart(random: Random) {
  return describeForm(await new Response(anyForm(random)).formData());
}

export async function readingCutMultipart(random: Random) {
  const whole = '--b\r\nContent-Disposition: form-data; name="a"\r\n\r\nvalue\r\n--b--';
  const body = random.bool(0.2) ? whole : whole.slice(0, random.int(0, whole.length));
  const type = random.pick([
    "multipart/form-data; boundary=b",
    'Multipart/Form-Data;boundary="b"',
    "multipart/form-data",
  ]);
  return [await attempt(() => new Response(body, { headers: { "content-type": type } }).formData().then(describeForm))];
}

export async function readingUrlEncoded(random: Random) {
  const headers = { "content-type": "application/x-www-form-urlencoded" };
  return describeForm(await new Response(random.string(12, [..."ab=&+é", "%41", "%2B"]), { headers }).formData());
}
