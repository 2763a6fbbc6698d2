// With a bundler, this is `from "tfaas"`.
import { connect } from "./tfaas.mjs";

const element = (id) => document.getElementById(id);

function show(id, text, tone = "") {
  Object.assign(element(id), { textContent: text, hidden: false }).dataset.tone = tone;
}

function showProof({ mode, measurement, realm, council, epoch }, hash) {
  if (mode === "sgx") show("verdict", "A genuine Intel SGX enclave. Its operator cannot read your answers.", "good");
  else show("verdict", "This enclave is emulated, so its operator can read everything. Use made-up answers.", "warn");
  show("runtime", epoch === 1 ? "The runtime is one that tfaas released." : "The runtime is an approved upgrade.");
  show("measurement", measurement);
  show("realm", realm);
  show("hash", hash);
  const { keys, threshold } = council;
  const upgrades = `${threshold} of ${keys.length} named keys can replace the runtime, and so read what it can.`;
  show("council", keys.length === 0 ? "Nobody can replace the runtime." : upgrades);
  element("no-hardware").hidden = mode === "sgx";
  element("proof").hidden = false;
}

async function submit(client, form) {
  const data = new FormData(form);
  element("answers").disabled = true;
  show("result", "Sending…");
  try {
    const { name, monthlyPrice } = await client.call("life-quote", {
      name: data.get("name"),
      age: Number(data.get("age")),
      smokes: data.has("smokes"),
      conditions: data.getAll("conditions"),
    });
    show("result", `${name}, cover of €250,000 would cost you €${monthlyPrice} a month.`, "good");
  } catch (error) {
    show("result", error.message, "bad");
  }
  element("answers").disabled = false;
}

try {
  const lock = await (await fetch("tfaas.lock")).json();
  // Remove insecureEmulated in production: the page then refuses anything but SGX hardware.
  const client = await connect({ host: "./", lock, insecureEmulated: true });
  const [{ functions }] = Object.values(lock.hosts);
  showProof(client.attestation, Object.values(functions).flat().join(" or "));
  document.querySelector("form").addEventListener("submit", (event) => {
    event.preventDefault();
    void submit(client, event.target);
  });
  element("answers").disabled = false;
} catch (error) {
  show("verdict", `The check failed, so the form stays locked. ${error.message}`, "bad");
}
