// What a model or a file says only ever becomes a text node, so none of it can run.
"use strict";

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function picture(url) {
  return Object.assign(element("img", ""), { src: url, alt: "An attached picture" });
}

function showTrouble(message) {
  byId("trouble").textContent = message;
  byId("trouble").hidden = !message;
}

async function call(path, options = {}) {
  const key = byId("key").value;
  const response = await fetch(path, { ...options, headers: key ? { Authorization: `Bearer ${key}` } : {} });
  if (response.status === 401) byId("key").hidden = false;
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response;
}

const read = async (path) => (await call(path)).json();

function reporting(action) {
  return async (event) => {
    showTrouble("");
    try {
      await action(event);
    } catch (error) {
      if (error.name !== "AbortError") showTrouble(error.message);
    }
  };
}

async function listModels() {
  const { data } = await read("v1/models");
  byId("model").replaceChildren(...data.map(({ id }) => new Option(id)));
  if (data.length === 0) showTrouble("There are no models yet. `tenon pull` downloads one.");
}

// The chat

const messages = [];
let attached = [];
let writing = null;

async function* chunksOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const events = (pending + part.value).split("\n\n");
    pending = events.pop();
    for (const event of events) {
      if (event.startsWith("data: {")) yield JSON.parse(event.slice("data: ".length));
    }
  }
}

function describeSpeed({ timings, choices }) {
  const cut = choices[0].finish_reason === "length" ? " · cut short" : "";
  const prompt = `${timings.prompt_n} prompt tokens at ${timings.prompt_per_second.toFixed(0)}/s`;
  const reused = timings.cache_n ? ` (${timings.cache_n} more reused)` : "";
  return `${timings.predicted_n} tokens at ${timings.predicted_per_second.toFixed(1)}/s · ${prompt}${reused}${cut}`;
}

async function showAnswer(response) {
  const message = { role: "assistant", content: "", reasoning_content: "" };
  const thoughts = element("details", "", element("summary", "", "Reasoning"));
  const text = element("div", "answer");
  const speed = element("div", "note");
  const turns = byId("turns");
  Object.assign(thoughts, { hidden: true, open: true });
  turns.append(element("div", "turn", thoughts, text, speed));
  messages.push(message);

  for await (const chunk of chunksOf(response)) {
    if (chunk.error) throw new Error(chunk.error.message);
    const follows = turns.scrollHeight - turns.scrollTop - turns.clientHeight < 100;
    const { content, reasoning_content: reasoning } = chunk.choices[0].delta;
    if (reasoning) {
      message.reasoning_content += reasoning;
      thoughts.hidden = false;
      thoughts.append(reasoning);
    }
    if (content) {
      message.content += content;
      text.append(content);
    }
    if (chunk.timings) speed.textContent = describeSpeed(chunk);
    if (follows) turns.scrollTop = turns.scrollHeight;
  }
}

function setAttached(urls) {
  attached = urls;
  byId("attached").replaceChildren(...urls.map(picture));
}

// A message that is refused stays in the box.
async function ask() {
  const text = byId("question").value;
  const images = attached.map((url) => ({ type: "image_url", image_url: { url } }));
  const message = { role: "user", content: [...images, { type: "text", text }] };
  const body = JSON.stringify({ model: byId("model").value, messages: [...messages, message], stream: true });
  const turn = element("div", "turn user", ...attached.map(picture), text);
  byId("turns").append(turn);
  turn.scrollIntoView();
  const response = await call("v1/chat/completions", { method: "POST", body, signal: writing.signal }).catch((error) => {
    turn.remove();
    throw error;
  });
  messages.push(message);
  byId("question").value = "";
  setAttached([]);
  await showAnswer(response);
}

async function sendOrStop() {
  if (writing) return writing.abort();
  if (!byId("question").value.trim() && attached.length === 0) return;
  writing = new AbortController();
  byId("send").textContent = "Stop";
  try {
    await ask();
  } finally {
    writing = null;
    byId("send").textContent = "Send";
  }
}

function dataUrl(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

// The machine

function size(bytes) {
  const [unit, name] = bytes >= 1e9 ? [1e9, "GB"] : bytes >= 1e6 ? [1e6, "MB"] : [1e3, "kB"];
  return `${(bytes / unit).toFixed(1)} ${name}`;
}

function planBar(device) {
  const parts = ["weights", "state", "scratch"];
  const bar = element("div", "bar");
  const legend = element("div", "note", `${device.name}: ${size(device.total)} of ${size(device.available)}`);
  for (const part of parts) {
    const span = element("span", part);
    span.style.width = `${(100 * device[part]) / Math.max(device.available, device.total)}%`;
    bar.append(span);
    legend.append(element("span", `swatch ${part}`), `${part} ${size(device[part])}`);
  }
  return element("div", "", bar, legend);
}

function planView({ name, plan }) {
  const facts = [`${plan.sequences} × ${plan.context} tokens, ${plan.kv_type} cache`, ...plan.fitted];
  return element("section", "", element("h3", "", name), element("div", "note", facts.join("; ")), ...plan.devices.map(planBar));
}

function fillTable(id, titles, rows) {
  const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell ?? "")));
  byId(id).replaceChildren(row("th", titles), ...rows.map((cells) => row("td", cells)));
}

async function showMachine() {
  const [{ models }, { devices, plugins }] = await Promise.all([read("tenon/loaded"), read("tenon/devices")]);
  byId("loaded").replaceChildren(...(models.length ? models.map(planView) : ["None yet."]));
  fillTable("devices", ["Name", "Description", "Plugin", "Free", "Passed over"], devices.map((device) => [
    device.name,
    device.description,
    device.plugin,
    `${size(device.memory_free)} of ${size(device.memory_total)}`,
    device.rejected.map(({ plugin, reason }) => `${plugin}: ${reason}`).join("; "),
  ]));
  fillTable("plugins", ["Name", "Kind", "Serves", "State"], plugins.map((plugin) => [
    plugin.name ?? plugin.path,
    plugin.kind,
    plugin.serves?.join(", "),
    plugin.usable ? "usable" : plugin.reason,
  ]));
}

async function showView(name) {
  for (const view of ["chat", "machine"]) {
    byId(view).hidden = view !== name;
    byId(`show-${view}`).setAttribute("aria-pressed", view === name);
  }
  if (name === "machine") await showMachine();
}

byId("show-chat").onclick = reporting(() => showView("chat"));
byId("show-machine").onclick = reporting(() => showView("machine"));
byId("key").onchange = reporting(listModels);
byId("attach").onclick = () => byId("pictures").click();
byId("pictures").onchange = reporting(async ({ target }) => {
  setAttached([...attached, ...(await Promise.all([...target.files].map(dataUrl)))]);
  target.value = "";
});
byId("clear").onclick = () => {
  writing?.abort();
  messages.length = 0;
  byId("turns").replaceChildren();
  setAttached([]);
};
byId("composer").onsubmit = (event) => {
  event.preventDefault();
  reporting(sendOrStop)();
};
byId("question").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (!writing) byId("composer").requestSubmit();
};
reporting(listModels)();
