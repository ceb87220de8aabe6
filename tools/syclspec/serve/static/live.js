// Reloads the page after each build, and lists the project's findings and failures on it.

const build = document.querySelector("script[data-build]").dataset.build;
const here = decodeURI(location.pathname).replace(/\/$/, "/index.html");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function item({ kind, path, line, message, details, url }) {
  const place = path ? element(url ? "a" : "span", url ? { href: url } : {}, `${path}:${line}`) : "";
  return element("li", { className: kind }, place, " ", message, details && element("pre", {}, details));
}

function count(number, noun) {
  return number ? [`${number} ${noun}${number === 1 ? "" : "s"}`] : [];
}

const summary = element("summary", {});
const list = element("ul", {});
const panel = element("details", { id: "syclspec-live", hidden: true }, summary, list);
document.head.append(element("link", { rel: "stylesheet", href: new URL("live.css", import.meta.url) }));
document.body.append(panel);

function show({ running, notices, pages }) {
  const placed = notices.map((notice) => ({ ...notice, url: pages[notice.path] && `/${pages[notice.path]}` }));
  const isHere = (notice) => !notice.url || decodeURI(notice.url) === here;
  const failed = notices.filter((notice) => notice.kind === "failed").length;
  const words = [...count(failed, "failure"), ...count(notices.length - failed, "finding")];
  summary.textContent = [...words, ...(running ? ["running…"] : [])].join(", ") || "No findings or failures";
  list.replaceChildren(...[...placed.filter(isHere), ...placed.filter((notice) => !isHere(notice))].map(item));
  Object.assign(panel, { hidden: false, open: placed.some(isHere), className: notices.length ? "" : "clean" });
}

// A browser allows one host few connections, so a hidden tab gives its own up.
let events;
function listen() {
  events?.close();
  if (document.hidden) return;
  events = new EventSource(new URL("events", import.meta.url));
  events.onmessage = ({ data }) => {
    const state = JSON.parse(data);
    if (state.build === build) show(state);
    else location.reload();
  };
}
document.addEventListener("visibilitychange", listen);
listen();
